{{- /* The table of each model. One that is not listed keeps its name, so that its changes stop the run rather than vanish. */ -}}
{{if .Models}}case {{.Model}}
{{- range .Models}}
         when {{.Name}} then {{.Table}}
{{- end}}
         else {{.Model}}
       end{{else}}{{.Model}}{{end -}}

package kinds

// App starts the kind of a write that a process of the application refused. One that it accepts is judged by its effects.
const App = "app."

func init() {
	Register("app", Kind{
		Name: App + "*", Noun: "call to the application", Verb: Verb{Do: "call", Did: "called"},
		Object: func(v Values) string { return v.Field("method") + " " + v.Field("path") + " of the application" },
	})
}

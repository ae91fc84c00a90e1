package replaydiff_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	module  = "github.com/replaydiff/replaydiff"
	apiFile = "testdata/api.txt"
)

// TestPublicAPI holds all that another module can name against a list. A released line of that list must never go.
func TestPublicAPI(t *testing.T) {
	var now []string
	for _, dir := range publicFolders(t) {
		for _, lines := range exportsOf(t, dir) {
			for _, line := range lines {
				now = append(now, path.Join("replaydiff", dir)+": "+line)
			}
		}
	}
	slices.Sort(now)
	if *update {
		check(t, os.WriteFile(apiFile, []byte(strings.Join(now, "\n")+"\n"), 0o644))
	}
	pinned := strings.Split(strings.TrimSpace(read(t, apiFile)), "\n")
	for _, line := range pinned {
		if !slices.Contains(now, line) {
			t.Errorf("removed or changed, which breaks users' code: %s", line)
		}
	}
	for _, line := range now {
		if !slices.Contains(pinned, line) {
			t.Errorf("new; if it is to be kept for good, pin it with -update: %s", line)
		}
	}
}

func publicFolders(t *testing.T) (dirs []string) {
	check(t, filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if slices.Contains([]string{"internal", "cmd", "testdata", "node_modules", ".git"}, entry.Name()) {
			return fs.SkipDir
		}
		dirs = append(dirs, dir)
		return nil
	}))
	return dirs
}

// exports has the lines that describe each top-level name. A type's include its fields and methods.
type exports map[string][]string

func (e exports) add(name string, words ...string) {
	if ast.IsExported(name) {
		e[name] = append(e[name], strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
}

func exportsOf(t *testing.T, dir string) exports {
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	check(t, err)
	found := exports{}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		check(t, err)
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				found.addFunc(decl)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					switch spec := spec.(type) {
					case *ast.ValueSpec:
						found.addValues(decl.Tok, spec)
					case *ast.TypeSpec:
						found.addType(spec)
						found.followAlias(t, file, spec)
					}
				}
			}
		}
	}
	return found
}

func (e exports) addFunc(decl *ast.FuncDecl) {
	name, signature := decl.Name.Name, strings.TrimPrefix(types.ExprString(decl.Type), "func")
	if decl.Recv == nil {
		e.add(name, "func", name+signature)
	} else if receiver := types.ExprString(decl.Recv.List[0].Type); ast.IsExported(name) {
		e.add(strings.TrimPrefix(receiver, "*"), "method ("+receiver+")", name+signature)
	}
}

func (e exports) addValues(kind token.Token, spec *ast.ValueSpec) {
	for i, name := range spec.Names {
		words := []string{kind.String(), name.Name}
		if spec.Type != nil {
			words = append(words, types.ExprString(spec.Type))
		}
		if kind == token.CONST && i < len(spec.Values) {
			words = append(words, "=", types.ExprString(spec.Values[i]))
		}
		e.add(name.Name, words...)
	}
}

func (e exports) addType(spec *ast.TypeSpec) {
	name := spec.Name.Name
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		e.add(name, "type", name, types.ExprString(spec.Type))
		return
	}
	e.add(name, "type", name, "struct")
	for _, field := range structure.Fields.List {
		kind := types.ExprString(field.Type)
		if field.Tag != nil {
			kind += " " + field.Tag.Value
		}
		if field.Names == nil {
			e.add(name, "type", name, "embeds", kind)
		}
		for _, own := range field.Names {
			if own.IsExported() {
				e.add(name, "type", name, "field", own.Name, kind)
			}
		}
	}
}

// followAlias describes an alias by the type that it makes public.
func (e exports) followAlias(t *testing.T, file *ast.File, spec *ast.TypeSpec) {
	target, ok := spec.Type.(*ast.SelectorExpr)
	if !ok || !spec.Assign.IsValid() || !spec.Name.IsExported() {
		return
	}
	for _, imported := range file.Imports {
		dir, ours := strings.CutPrefix(strings.Trim(imported.Path.Value, `"`), module+"/")
		name := path.Base(dir)
		if imported.Name != nil {
			name = imported.Name.Name
		}
		if ours && name == types.ExprString(target.X) {
			for _, line := range exportsOf(t, dir)[target.Sel.Name] {
				e.add(spec.Name.Name, "type", spec.Name.Name, "is", strings.TrimPrefix(line, "type "))
			}
		}
	}
}

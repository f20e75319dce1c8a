// Command tsgen writes the page's wire types from package api: tsgen API_DIR OUT.ts.
//
// General converters stop at the structs. This one also turns each Op and Topic constant into an
// entry of a type map, so that the page's calls are checked as strictly as the Go client's.
package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: tsgen API_DIR OUT.ts")
		os.Exit(2)
	}
	text, err := generate(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[2], []byte(text), 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tsgen:", err)
		os.Exit(1)
	}
}

func load(dir string) (*types.Package, error) {
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(fset, name, nil, 0)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return (&types.Config{Importer: importer.Default()}).Check("api", fset, files, nil)
}

func generate(dir string) (string, error) {
	pkg, err := load(dir)
	if err != nil {
		return "", err
	}
	var consts, decls, ops, topics strings.Builder
	values := map[types.Type][]string{}
	var named []*types.Named
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch obj := pkg.Scope().Lookup(name).(type) {
		case *types.TypeName:
			if t, ok := obj.Type().(*types.Named); ok && t.TypeParams() == nil {
				named = append(named, t)
			}
		case *types.Const:
			value := obj.Val().ExactString()
			switch t, ok := obj.Type().(*types.Named); {
			case !ok:
				fmt.Fprintf(&consts, "export const %s = %s;\n", name, value)
			case t.Obj().Name() == "Op":
				fmt.Fprintf(&ops, "  %s: { request: %s; response: %s };\n",
					value, typeOf(t.TypeArgs().At(0)), typeOf(t.TypeArgs().At(1)))
			case t.Obj().Name() == "Topic":
				fmt.Fprintf(&topics, "  %s: %s;\n", value, typeOf(t.TypeArgs().At(0)))
			case obj.Val().Kind() == constant.String:
				values[t] = append(values[t], value)
			}
		}
	}
	for _, t := range named {
		decls.WriteString("\n" + declare(t, values[t]))
	}
	return "// Generated from backend/api by `go generate ./backend/api`. Do not edit.\n\n" +
		consts.String() + decls.String() +
		"\nexport interface Ops {\n" + ops.String() + "}\n" +
		"\nexport interface Topics {\n" + topics.String() + "}\n", nil
}

func declare(t *types.Named, values []string) string {
	name := t.Obj().Name()
	st, isStruct := t.Underlying().(*types.Struct)
	switch {
	case values != nil:
		return fmt.Sprintf("export type %s = %s;\n", name, strings.Join(values, " | "))
	case name == "Duration":
		return "export type Duration = string;\n"
	case !isStruct:
		return fmt.Sprintf("export type %s = %s;\n", name, typeOf(t.Underlying()))
	case st.NumFields() == 0:
		return fmt.Sprintf("export type %s = Record<string, never>;\n", name)
	}
	return fmt.Sprintf("export interface %s {\n%s}\n", name, fields(st))
}

func fields(st *types.Struct) string {
	var b strings.Builder
	for i := range st.NumFields() {
		f := st.Field(i)
		key, options, _ := strings.Cut(reflect.StructTag(st.Tag(i)).Get("json"), ",")
		inner, isStruct := f.Type().Underlying().(*types.Struct)
		switch {
		case f.Embedded() && isStruct && key == "":
			b.WriteString(fields(inner))
		case key == "-" || !f.Exported():
		case strings.Contains(options, "omit"):
			fmt.Fprintf(&b, "  %s?: %s;\n", key, strings.TrimSuffix(typeOf(f.Type()), " | null"))
		default:
			fmt.Fprintf(&b, "  %s: %s;\n", key, typeOf(f.Type()))
		}
	}
	return b.String()
}

func typeOf(t types.Type) string {
	switch t.String() {
	case "time.Time", "[]byte":
		return "string"
	case "encoding/json.RawMessage":
		return "unknown"
	}
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return t.Obj().Name()
	case *types.Pointer:
		return typeOf(t.Elem()) + " | null"
	case *types.Slice:
		return typeOf(t.Elem()) + "[]"
	case *types.Array:
		return typeOf(t.Elem()) + "[]"
	case *types.Map:
		return "Record<string, " + typeOf(t.Elem()) + ">"
	case *types.Basic:
		switch {
		case t.Info()&types.IsString != 0:
			return "string"
		case t.Info()&types.IsBoolean != 0:
			return "boolean"
		}
		return "number"
	}
	return "unknown"
}

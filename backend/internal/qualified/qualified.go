// Package qualified reads and writes NAME:…, which is an id or a folder of another machine. The fields
// of package api that may hold one are tagged "machine": as "ref" if they are always an id or a folder,
// and as "maybe" if they can be something else too. A word after a comma, as in "ref,last", is a value that
// means the same on every machine. Of a map, the tag is about its keys.
package qualified

import (
	"reflect"
	"strings"
)

// Join returns a machine's id or folder as another machine knows it.
func Join(machine, ref string) string {
	if ref == "" || machine == "" {
		return ref
	}
	return machine + ":" + ref
}

// Split is the reverse of Join. The machine is "" for an id or a folder of this one, such as C:\src.
func Split(ref string) (machine, rest string) {
	machine, rest, found := strings.Cut(ref, ":")
	if !found || machine == "" || strings.ContainsAny(machine, `/\`) || strings.HasPrefix(rest, `\`) {
		return "", ref
	}
	return machine, rest
}

// Qualify puts a machine's name before each id and folder in what v points to.
func Qualify(v any, machine string) {
	Each(v, func(ref string, _ bool) string { return Join(machine, ref) })
}

// Each replaces each tagged text that is not empty in what v points to. sure is false for a "maybe".
func Each(v any, replace func(ref string, sure bool) string) { walk(reflect.ValueOf(v), "", replace) }

func walk(v reflect.Value, tag string, replace func(string, bool) string) {
	switch v.Kind() {
	case reflect.String:
		if kind, word, _ := strings.Cut(tag, ","); kind != "" && v.Len() > 0 && v.String() != word {
			v.SetString(replace(v.String(), kind == "ref"))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			walk(v.Elem(), tag, replace)
		}
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			walk(v.Index(i), tag, replace)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() {
				walk(v.Field(i), field.Tag.Get("machine"), replace)
			}
		}
	case reflect.Map:
		if !v.IsNil() {
			v.Set(walkMap(v, tag, replace))
		}
	}
}

func walkMap(v reflect.Value, tag string, replace func(string, bool) string) reflect.Value {
	walked := func(original reflect.Value, tag string) reflect.Value {
		settable := reflect.New(original.Type()).Elem()
		settable.Set(original)
		walk(settable, tag, replace)
		return settable
	}
	next := reflect.MakeMapWithSize(v.Type(), v.Len())
	for key, value := range v.Seq2() {
		next.SetMapIndex(walked(key, tag), walked(value, ""))
	}
	return next
}

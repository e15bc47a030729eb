package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"path/filepath"
	"strings"
	"time"
)

// limitsPage reads the constants of api/limits*.go, so that a limit is stated in one place.
func limitsPage(p *page) {
	files := token.NewFileSet()
	paths, _ := filepath.Glob("api/limits*.go")
	var parsed []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments)
		if err != nil {
			log.Fatal(err)
		}
		parsed = append(parsed, file)
	}
	checked, err := (&types.Config{Importer: importer.Default()}).Check("api", files, parsed, nil)
	if err != nil {
		log.Fatal(err)
	}
	p.line("# Limits\n\nPast a limit, Ambit refuses at once and says which. The [API reference](api.md) has the lengths of single fields.\n")
	p.table("Name in package `api`", "Value", "Meaning")
	for _, file := range parsed {
		ast.Inspect(file, func(node ast.Node) bool {
			if spec, ok := node.(*ast.ValueSpec); ok {
				name := spec.Names[0].Name
				limit, isConstant := checked.Scope().Lookup(name).(*types.Const)
				if !isConstant || len(spec.Names) > 1 || spec.Doc == nil {
					log.Fatalf("%s must be a constant with a comment of its own", name)
				}
				meaning := strings.TrimPrefix(strings.TrimPrefix(spec.Doc.Text(), name+" "), "is ")
				p.row(code(name), describeLimit(limit), strings.ToUpper(meaning[:1])+meaning[1:])
			}
			return true
		})
	}
}

func describeLimit(limit *types.Const) string {
	value, whole := constant.Int64Val(constant.ToInt(limit.Val()))
	if !whole {
		return limit.Val().String()
	}
	type unit struct {
		size int64
		name string
	}
	var units []unit
	if limit.Type().String() == "time.Duration" {
		const day = 24 * time.Hour
		units = []unit{{int64(day), "d"}, {int64(time.Hour), "h"}, {int64(time.Minute), "min"}, {int64(time.Second), "s"}, {int64(time.Millisecond), "ms"}}
	} else if strings.Contains(limit.Name(), "Bytes") {
		units = []unit{{1 << 30, "GiB"}, {1 << 20, "MiB"}, {1 << 10, "KiB"}, {1, "bytes"}}
	}
	for _, unit := range units {
		if value%unit.size == 0 {
			return fmt.Sprint(value/unit.size, " ", unit.name)
		}
	}
	return fmt.Sprint(value)
}

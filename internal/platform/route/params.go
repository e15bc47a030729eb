package route

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
)

// param is a checked parameter, or a field of a list.
type param struct {
	api.Param
	whole *regexp.Regexp // nil accepts any value
	// optional marks a named group that is not declared, and that no step needs a value of.
	optional bool
	// fields and each are a list's. each is nil if the list cannot be given as text.
	fields params
	each   *regexp.Regexp
}

type params []param

// named returns nil if there is no such parameter.
func (all params) named(name string) *param {
	for i := range all {
		if all[i].Name == name {
			return &all[i]
		}
	}
	return nil
}

// withGroups adds the pattern's named groups that are not declared.
func (all params) withGroups(pattern *regexp.Regexp) params {
	for _, name := range pattern.SubexpNames() {
		if name != "" && all.named(name) == nil {
			all = append(all, param{Param: api.Param{Name: name}, optional: true})
		}
	}
	return all
}

// Parameters lists all of the route's parameters and their fields, those that only a pattern names too.
// Each one that a request may leave out has a Default.
func (r *Route) Parameters() []api.Param { return r.params.declarations() }

func (all params) declarations() []api.Param {
	var declared []api.Param
	for _, p := range all {
		p.Fields = p.fields.declarations()
		if p.optional {
			p.Default = new("")
		}
		declared = append(declared, p.Param)
	}
	return declared
}

// Labels is what a task keeps of the parameters to show its values: their names, types and labels.
func (r *Route) Labels() []api.Param { return r.params.labels() }

func (all params) labels() []api.Param {
	var labels []api.Param
	for _, p := range all {
		labels = append(labels, api.Param{Name: p.Name, Type: p.Type, Label: p.Label, Fields: p.fields.labels()})
	}
	return labels
}

// UsesLocale reports whether any value is a number or a date, which locales write differently.
func (r *Route) UsesLocale() bool { return r.params.useLocale() }

func (all params) useLocale() bool {
	return slices.ContainsFunc(all, func(p param) bool {
		return p.Type == api.ParamNumber || p.Type == api.ParamDate || p.fields.useLocale()
	})
}

func (r *Route) compileParams() (err error) {
	if r.params, err = compileParams("params", r.Params); err != nil {
		return err
	}
	for _, pattern := range r.patterns {
		r.params = r.params.withGroups(pattern)
	}
	if len(r.params) > api.MaxRouteParams {
		return fieldError("match", "must name at most %d groups", api.MaxRouteParams)
	}
	for i, list := range r.params {
		for _, field := range list.fields {
			if r.params.named(field.Name) != nil {
				return fieldError(fmt.Sprintf("params[%d].fields", i), "%s is the name of a parameter too, so a step could mean either", field.Name)
			}
		}
	}
	return nil
}

func compileParams(list string, declared []api.Param) (params, error) {
	if len(declared) > api.MaxRouteParams {
		return nil, fieldError(list, "must have at most %d parameters", api.MaxRouteParams)
	}
	var all params
	for i := range declared {
		path := fmt.Sprintf("%s[%d]", list, i)
		p := param{Param: declared[i]}
		if all.named(p.Name) != nil {
			return nil, fieldError(path+".name", "%s is declared twice", p.Name)
		}
		if err := p.compile(path); err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

func (p *param) compile(path string) (err error) {
	if !namePattern.MatchString(p.Name) {
		return fieldError(path+".name", "must be letters, digits and underscores, such as order_number")
	}
	switch p.Type {
	case api.ParamList:
		err = p.compileList(path)
	case "", api.ParamText, api.ParamNumber, api.ParamDate, api.ParamFile:
		if len(p.Fields) > 0 || p.Each != "" {
			err = fieldError(path+".type", "must be list, since the parameter has fields or each")
		}
	default:
		err = fieldError(path+".type", "must be text, number, date, file or list, not %.40q", p.Type)
	}
	if err != nil {
		return err
	}
	if p.Pattern != "" {
		if p.whole, err = compilePattern(path+".pattern", p.Pattern); err != nil {
			return err
		}
		p.whole.Longest()
	}
	return p.checkDefault(path + ".default")
}

func (p *param) checkDefault(path string) error {
	switch {
	case p.Default == nil || *p.Default == "":
		return nil
	case p.Type == api.ParamFile || p.Type == api.ParamList:
		return fieldError(path, "of a %s may only be '', which makes it optional", p.Type)
	}
	// A route means the same wherever it is saved, so its defaults are read in no locale.
	if _, err := p.accept(*p.Default, notation.Locale{}); err != nil {
		return fieldError(path, "%v", err)
	}
	return nil
}

func (p *param) compileList(path string) (err error) {
	if p.Pattern != "" {
		return fieldError(path+".pattern", "has no meaning in a list; give it to one of the fields, or use each")
	}
	if at := slices.IndexFunc(p.Fields, func(field api.Param) bool { return field.Type == api.ParamList }); at >= 0 {
		return fieldError(fmt.Sprintf("%s.fields[%d].type", path, at), "a list cannot hold a list")
	}
	if p.fields, err = compileParams(path+".fields", p.Fields); err != nil {
		return err
	}
	if p.Each != "" {
		if p.each, err = compilePattern(path+".each", p.Each); err != nil {
			return err
		}
		if p.each.MatchString("") || len(params{}.withGroups(p.each)) == 0 {
			return fieldError(path+".each", `must match one item, with a named group for each field, such as (?P<count>\d+) x (?P<item>[^,]+)`)
		}
		p.fields = p.fields.withGroups(p.each)
	}
	if len(p.fields) == 0 || len(p.fields) > api.MaxRouteParams {
		return fieldError(path+".fields", "a list needs 1 to %d fields", api.MaxRouteParams)
	}
	return nil
}

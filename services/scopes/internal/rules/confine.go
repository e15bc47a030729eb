package rules

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/ambitworks/ambit/api"
)

// The names that the rewriting adds. A condition's own text may not use them.
const (
	meterVariable = "$__meter"
	payDeep       = "_pay_deep"
	payShallow    = "_pay_shallow"
	numberOnly    = "_number"
)

// The functions that a condition may call, by what a call can cost.
var (
	// These allocate next to nothing.
	freeFunctions = strings.Fields(`not select empty error type length utf8bytelength has in IN isempty first last
		startswith endswith ltrimstr rtrimstr trim ltrim rtrim abs floor ceil round min max
		arrays objects strings numbers booleans nulls values scalars`)
	// These loop over their input; map also builds an array.
	loopFunctions = strings.Fields(`any all map`)
	// These take or allocate up to this multiple of their input's weight.
	copyFunctions = map[string]int{
		"keys": 1, "to_entries": 4, "add": 2, "flatten": 1, "reverse": 4, "sort": 8, "unique": 8, "tostring": 6,
		"ascii_downcase": 1, "ascii_upcase": 1, "tonumber": 4096, "fromdate": 64,
	}
	// These cost their input's weight times their argument's size, which must be known.
	searchFunctions = strings.Fields(`contains inside index split join test`)
)

// confiner rewrites a query in place, so that it charges the meter before any costly work.
// If the query uses something that rules may not, refusal says what, for the first such thing.
type confiner struct{ refusal error }

func (c *confiner) refuse(format string, args ...any) {
	if c.refusal == nil {
		c.refusal = fmt.Errorf(format, args...)
	}
}

func (c *confiner) query(q *gojq.Query) {
	if q == nil {
		return
	}
	if q.Meta != nil || len(q.Imports) > 0 || len(q.FuncDefs) > 0 {
		c.refuse("a rule cannot use def, import, include or module")
	}
	for _, pattern := range q.Patterns {
		if pattern.Name == "" || pattern.Name == meterVariable {
			c.refuse("a rule can bind only a plain name, as in `.a as $a`")
		}
	}
	c.term(q.Term)
	c.query(q.Left)
	c.query(q.Right)
	switch q.Op {
	case 0, gojq.OpPipe, gojq.OpComma, gojq.OpAnd, gojq.OpOr, gojq.OpAlt,
		gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe:
	case gojq.OpAdd:
		q.Left = pipe(q.Left, charge(payDeep, 1))
		q.Right = pipe(q.Right, charge(payDeep, 1))
	case gojq.OpSub, gojq.OpMul, gojq.OpDiv, gojq.OpMod:
		q.Left = pipe(q.Left, call(numberOnly))
		q.Right = pipe(q.Right, call(numberOnly))
	default:
		c.refuse("a rule cannot assign with %s; to compare, use ==", q.Op)
	}
}

func (c *confiner) term(t *gojq.Term) {
	if t == nil {
		return
	}
	suffixes := t.SuffixList
	head := *t
	head.SuffixList = nil
	*t = c.head(&head)
	for _, suffix := range suffixes {
		c.index(suffix.Index)
		if suffix.Iter {
			before := *t
			*t = group(pipe(&gojq.Query{Term: &before}, charge(payShallow, 1)))
		}
		t.SuffixList = append(t.SuffixList, suffix)
	}
}

// head confines a term that has no suffixes.
func (c *confiner) head(t *gojq.Term) gojq.Term {
	whole := &gojq.Query{Term: t}
	switch t.Type {
	case gojq.TermTypeIdentity, gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
	case gojq.TermTypeString:
		c.text(t.Str)
	case gojq.TermTypeIndex:
		c.index(t.Index)
	case gojq.TermTypeQuery:
		c.query(t.Query)
	case gojq.TermTypeUnary:
		c.term(t.Unary.Term)
	case gojq.TermTypeTry:
		c.queries(t.Try.Body, t.Try.Catch)
	case gojq.TermTypeIf:
		c.queries(t.If.Cond, t.If.Then, t.If.Else)
		for _, branch := range t.If.Elif {
			c.queries(branch.Cond, branch.Then)
		}
	case gojq.TermTypeArray:
		c.query(t.Array.Query)
		return group(pipe(whole, charge(payDeep, 1)))
	case gojq.TermTypeObject:
		for _, member := range t.Object.KeyVals {
			c.variable(member.Key)
			c.text(member.KeyString)
			c.queries(member.KeyQuery, member.Val)
		}
		return group(pipe(whole, charge(payDeep, 1)))
	case gojq.TermTypeRecurse:
		return group(pipe(charge(payDeep, 1), whole))
	case gojq.TermTypeFunc:
		return group(c.function(t.Func, whole))
	default:
		c.refuse("a rule cannot use reduce, foreach, label or @formats")
	}
	return *t
}

func (c *confiner) function(f *gojq.Func, whole *gojq.Query) *gojq.Query {
	if slices.Contains(searchFunctions, f.Name) {
		return pipe(charge(payDeep, c.searchCost(f)), whole)
	}
	c.queries(f.Args...)
	switch {
	case strings.HasPrefix(f.Name, "$"):
		c.variable(f.Name)
	case slices.Contains(freeFunctions, f.Name):
	case f.Name == "map":
		return pipe(charge(payShallow, 1), pipe(whole, charge(payDeep, 1)))
	case slices.Contains(loopFunctions, f.Name):
		return pipe(charge(payShallow, 1), whole)
	case copyFunctions[f.Name] > 0 && len(f.Args) == 0:
		return pipe(charge(payDeep, copyFunctions[f.Name]), whole)
	default:
		c.refuse("a rule cannot call %s/%d", f.Name, len(f.Args))
	}
	return whole
}

// searchCost is the most that a search spends on each unit of its input.
func (c *confiner) searchCost(f *gojq.Func) int {
	cost := 16 // A string may be taken apart into one value for each character.
	for _, arg := range f.Args {
		if !literal(arg) || f.Name != "test" && len(f.Args) > 1 {
			c.refuse("in a rule, %s takes only a literal argument", f.Name)
			return cost
		}
		cost += len(arg.String())
	}
	if f.Name != "test" || len(f.Args) == 0 {
		return cost
	}
	if pattern := f.Args[0].Term; pattern == nil || pattern.Str == nil {
		c.refuse("in a rule, test takes only a literal string")
	} else if parsed, err := syntax.Parse(pattern.Str.Str, syntax.Perl); err != nil {
		c.refuse("test: %v", err)
	} else if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > api.MaxRulePatternSize {
		c.refuse("test: the pattern is too large")
	} else {
		cost = 4 * len(program.Inst)
	}
	return cost
}

func literal(q *gojq.Query) bool {
	if q == nil {
		return false
	}
	t := q.Term
	if t == nil || len(t.SuffixList) > 0 || len(q.FuncDefs) > 0 {
		return q.Op == gojq.OpComma && len(q.FuncDefs) == 0 && literal(q.Left) && literal(q.Right)
	}
	switch t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeString:
		return len(t.Str.Queries) == 0
	case gojq.TermTypeArray:
		return t.Array.Query == nil || literal(t.Array.Query)
	case gojq.TermTypeObject:
		return !slices.ContainsFunc(t.Object.KeyVals, func(member *gojq.ObjectKeyVal) bool {
			computedKey := member.KeyQuery != nil || strings.HasPrefix(member.Key, "$") || member.KeyString != nil && len(member.KeyString.Queries) > 0
			return computedKey || !literal(member.Val)
		})
	default:
		return false
	}
}

func (c *confiner) variable(name string) {
	if name == "$ENV" || strings.HasPrefix(name, "$__") {
		c.refuse("a rule cannot read %s", name)
	}
}

func (c *confiner) index(index *gojq.Index) {
	if index != nil {
		c.text(index.Str)
		c.queries(index.Start, index.End)
	}
}

func (c *confiner) text(s *gojq.String) {
	if s != nil && len(s.Queries) > 0 {
		c.refuse(`a rule cannot use \(...) in a string; join strings with +`)
	}
}

func (c *confiner) queries(queries ...*gojq.Query) {
	for _, q := range queries {
		c.query(q)
	}
}

func charge(function string, factor int) *gojq.Query {
	return call(function, call(meterVariable), &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeNumber, Number: strconv.Itoa(factor)}})
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: left, Op: gojq.OpPipe, Right: right}
}

func group(q *gojq.Query) gojq.Term { return gojq.Term{Type: gojq.TermTypeQuery, Query: q} }

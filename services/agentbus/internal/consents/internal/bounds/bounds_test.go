package bounds_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents/internal/bounds"
)

var parameters = []api.Param{
	{Name: "note"}, {Name: "total", Type: api.ParamNumber}, {Name: "due", Type: api.ParamDate}, {Name: "scan", Type: api.ParamFile},
	{Name: "lines", Type: api.ParamList, Fields: []api.Param{{Name: "count", Type: api.ParamNumber}}},
}

func TestDoubtfulValuesLieOutside(t *testing.T) {
	for _, c := range []struct {
		name   string
		bound  api.Bound
		value  string
		within bool
	}{
		{"note", api.Bound{Pattern: "a|ab"}, "ab", true},
		{"note", api.Bound{Pattern: "ab"}, "ab\nand more", false},
		{"note", api.Bound{Pattern: "(?m)^ab$"}, "x\nab", false},
		{"note", api.Bound{Max: 100.0}, "99.5", true},
		{"note", api.Bound{Max: 100.0}, "1.000", false},
		{"note", api.Bound{Max: 100.0}, "1,000", false},
		{"note", api.Bound{Max: 100.0}, "1e1", false},
		{"total", api.Bound{Max: 100.0}, "1.125", true},
		{"total", api.Bound{Max: "100"}, "100.0000000000000001", false},
		{"total", api.Bound{Max: 100.0}, "", false},
	} {
		limits, err := bounds.Compile(map[string]api.Bound{c.name: c.bound}, parameters)
		if within := limits.Outside(route.Values{Params: map[string]string{c.name: c.value}}) == ""; err != nil || within != c.within {
			t.Errorf("%q under %+v: within is %v, %v", c.value, c.bound, within, err)
		}
	}
}

func TestABoundThatWouldNotBindIsRefused(t *testing.T) {
	for name, bound := range map[string]api.Bound{
		"totl": {Max: 1.0}, "total": {Min: 2.0, Max: 1.0}, "due": {Max: "31.01.2027"}, "note": {Pattern: "("},
		"scan": {Pattern: "."}, "lines": {Pattern: "."}, "lines.count": {},
	} {
		if _, err := bounds.Compile(map[string]api.Bound{name: bound}, parameters); err == nil {
			t.Errorf("%s: %+v was accepted", name, bound)
		}
	}
}

func TestValuesAreWithinBoundsExactlyWhenEachIs(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 4))
	tenths := func(n int) string { return fmt.Sprintf("%.1f", float64(n)/10) }
	day := func(n int) string { return time.Date(2027, 1, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	for range 2000 {
		least := -random.IntN(10)
		most := random.IntN(10)
		draw := func() int { return least - 1 + random.IntN(most-least+3) }
		limits, err := bounds.Compile(map[string]api.Bound{
			"total": {Min: float64(least) / 10, Max: float64(most) / 10}, "due": {Min: day(least), Max: day(most)},
			"lines": {Max: 2.0}, "lines.count": {Min: tenths(least), Max: tenths(most)},
		}, parameters)
		drawn := []int{draw(), draw()}
		values := route.Values{Params: map[string]string{"total": tenths(drawn[0]), "due": day(drawn[1])}, Lists: map[string][]api.Item{}}
		for range random.IntN(4) {
			drawn = append(drawn, draw())
			values.Lists["lines"] = append(values.Lists["lines"], api.Item{"count": tenths(drawn[len(drawn)-1])})
		}
		want := len(values.Lists["lines"]) <= 2
		for _, n := range drawn {
			want = want && least <= n && n <= most
		}
		if got := limits.Outside(values) == ""; err != nil || got != want {
			t.Fatalf("%+v between %d and %d: within is %v, %v", values, least, most, got, err)
		}
	}
}

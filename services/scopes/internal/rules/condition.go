// Package rules evaluates the jq conditions that route a webhook's deliveries.
//
// gojq can be stopped between two instructions but not inside one, and a single
// one can take gigabytes ("x" * 1e9) or years (comparing nested copies). So a
// condition is confined to the part of jq that tests values, and is rewritten to
// pay from a budget for whatever could be large.
package rules

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"runtime"
	"time"

	"github.com/itchyny/gojq"

	"github.com/ambitworks/ambit/api"
)

const (
	// budget is what all of a webhook's rules may spend on one delivery. A unit is
	// about a byte allocated or scanned. Unlike time, it does not depend on load.
	budget = api.MaxRuleWorkBytes
	// stepCost is what one instruction costs.
	stepCost = 64
	// valueCost is what one value costs, apart from its content.
	valueCost = 32
	// timeLimit stops what the budget misses: scans that allocate nothing.
	timeLimit = api.RuleTimeout
)

// running allows one evaluation for each core, which bounds their memory together.
// More would be no faster, since an evaluation never waits.
var running = make(chan struct{}, runtime.GOMAXPROCS(0))

var errTooCostly = errors.New("it needs more time or memory than rules may use")

// Condition is a compiled jq condition. It is safe for concurrent use.
type Condition struct{ code *gojq.Code }

// Compile parses a condition and refuses the parts of jq that rules may not use.
func Compile(text string) (*Condition, error) {
	query, err := gojq.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("not valid jq: %w", err)
	}
	var c confiner
	c.query(query)
	if c.refusal != nil {
		return nil, c.refusal
	}
	code, err := gojq.Compile(query,
		gojq.WithVariables([]string{"$event", meterVariable}),
		gojq.WithFunction(payDeep, 2, 2, pay(weight)),
		gojq.WithFunction(payShallow, 2, 2, pay(breadth)),
		gojq.WithFunction(numberOnly, 0, 0, smallNumber))
	if err != nil {
		return nil, fmt.Errorf("not valid jq: %w", err)
	}
	return &Condition{code}, nil
}

// FirstMatch gives the index of the first condition that yields a value other than
// false or null, or -1. With an error, the index is that of the faulting condition.
func FirstMatch(conditions []*Condition, event string, payload []byte) (int, error) {
	if len(conditions) == 0 {
		return -1, nil
	}
	running <- struct{}{}
	defer func() { <-running }()
	input, err := decode(payload)
	if err != nil {
		return 0, err
	}
	m := &meter{Context: context.Background(), left: budget, started: time.Now()}
	for i, condition := range conditions {
		if matched, err := condition.holds(m, event, input); matched || err != nil {
			return i, err
		}
	}
	return -1, nil
}

func (c *Condition) holds(m *meter, event string, input any) (bool, error) {
	results := c.code.RunWithContext(m, input, event, m)
	for {
		result, more := results.Next()
		if err, failed := result.(error); failed {
			return false, err
		}
		if !more || result != nil && result != false {
			return more, nil
		}
	}
}

// meter is the budget of one evaluation. It poses as a context because gojq asks
// for Done before every instruction, and jq's try cannot catch that way of ending.
type meter struct {
	context.Context //nolint:containedctx // It is a context.
	left            int
	started         time.Time
}

// alreadyDone is what Done returns once the budget is spent.
var alreadyDone = func() chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

func (m *meter) Done() <-chan struct{} {
	m.left -= stepCost
	if m.left < 0 || time.Since(m.started) > timeLimit {
		return alreadyDone
	}
	return nil
}

func (m *meter) Err() error { return errTooCostly }

// pay makes a jq function of (meter; factor) that charges for its input and passes it on.
func pay(measure func(value any, limit int) int) func(any, []any) any {
	return func(value any, args []any) any {
		m, _ := args[0].(*meter)
		factor, _ := args[1].(int)
		m.left -= factor * measure(value, m.left/factor)
		return value
	}
}

// weight is the size of a value with shared parts counted each time. It stops past limit.
func weight(value any, limit int) int {
	total := valueCost
	switch value := value.(type) {
	case string:
		total += len(value)
	case []any:
		for _, item := range value {
			total += weight(item, limit-total)
			if total > limit {
				break
			}
		}
	case map[string]any:
		for key, item := range value {
			total += len(key) + weight(item, limit-total)
			if total > limit {
				break
			}
		}
	}
	return total
}

// breadth is what gojq allocates to iterate over a value.
func breadth(value any, _ int) int {
	switch value := value.(type) {
	case []any:
		return valueCost * len(value)
	case map[string]any:
		return valueCost * len(value)
	}
	return 0
}

// smallNumber keeps arithmetic from repeating strings or growing integers without end.
func smallNumber(value any, _ []any) any {
	switch value := value.(type) {
	case int, float64:
		return value
	case *big.Int:
		rounded, _ := value.Float64()
		return max(-math.MaxFloat64, min(rounded, math.MaxFloat64))
	}
	return fmt.Errorf("-, *, / and %% take numbers, not %s", gojq.TypeOf(value))
}

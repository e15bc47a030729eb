package auditproof

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// prunings says which events the recorded prunings have deleted.
type prunings struct {
	// ranges are ordered by LogSize. Each one's Through is the highest of its own and the later ones'.
	ranges []Pruning
	// unseen holds the digests of the records that have not been met in the log. Until then they excuse nothing for sure.
	unseen map[string]bool
}

func readPrunings(service api.Service, records []jsontext.Value) *prunings {
	p := &prunings{unseen: map[string]bool{}}
	for _, record := range records {
		if pruning, ok := readPruning(service, record); ok {
			p.ranges = append(p.ranges, pruning)
			p.unseen[string(LeafOf(uuid.Nil, record).Digest())] = true
		}
	}
	slices.SortFunc(p.ranges, func(a, b Pruning) int { return cmp.Compare(a.LogSize, b.LogSize) })
	for i := len(p.ranges) - 2; i >= 0; i-- {
		if later := p.ranges[i+1].Through; bytes.Compare(later[:], p.ranges[i].Through[:]) > 0 {
			p.ranges[i].Through = later
		}
	}
	return p
}

// deleted reports whether a pruning says that it deleted this event. Positions must be asked in their order.
func (p *prunings) deleted(position int64, id uuid.UUID) bool {
	for len(p.ranges) > 0 && p.ranges[0].LogSize <= position {
		p.ranges = p.ranges[1:]
	}
	return len(p.ranges) > 0 && bytes.Compare(id[:], p.ranges[0].Through[:]) <= 0
}

package quota

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
)

func TestReplicasKeepAQuotaWithFewCountsAndRefuseOnlyWhatDoesNotFit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 1_000_000
		random := rand.New(rand.NewPCG(3, 4))
		var stored, counts atomic.Int64
		replicas := make([]Meter, 3)
		for i := range replicas {
			replicas[i].Limit = Amount{Bytes: limit}
			replicas[i].Count = func(context.Context, uuid.UUID) (Amount, error) {
				counts.Add(1)
				return Amount{Bytes: stored.Load()}, nil
			}
		}
		refusals := int64(0)
		const offers = 20_000
		for range offers {
			size := random.Int64N(1000)
			taken, err := replicas[random.IntN(len(replicas))].Take(t.Context(), uuid.Nil, int(size))
			switch {
			case err != nil:
				t.Fatal(err)
			case taken:
				stored.Add(size)
			case stored.Load()+size <= limit:
				t.Fatalf("refused %d bytes with %d stored", size, stored.Load())
			default:
				refusals++
			}
			time.Sleep(settleTime)
			if most := int64(limit + len(replicas)*limit/recountShare); stored.Load() > most {
				t.Fatalf("%d bytes are stored, above %d", stored.Load(), most)
			}
			if random.IntN(3000) == 0 {
				stored.Store(random.Int64N(stored.Load()))
			}
		}
		if refusals == 0 || counts.Load()-refusals > offers/50 {
			t.Errorf("%d counts for %d refusals", counts.Load(), refusals)
		}
	})
}

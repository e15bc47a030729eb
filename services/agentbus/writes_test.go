package agentbus_test

import (
	"fmt"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

func TestWritesAreNumberedInTheOrderInWhichTheyHappen(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	for _, c := range []struct {
		step  int
		write *int
		want  error
	}{
		{2, new(1), api.Conflict}, {1, nil, nil}, {1, new(0), nil}, {2, new(1), nil}, {2, new(2), nil}, {2, new(2), nil}, {2, nil, nil},
		{1, nil, api.Conflict}, {2, new(1), api.Conflict}, {1, new(2), api.Conflict}, {1, new(3), nil},
	} {
		_, err := send(w, api.WorkerStep, api.StepRequest{Lease: w.lease, TaskID: id, Step: c.step, Write: c.write})
		is(t, err, c.want)
	}
	writes := func() (got string) {
		for _, write := range o.mia.task(id).Writes {
			got += fmt.Sprintf("%d@%d ", write.Write, write.Step)
		}
		return got
	}
	equal(t, writes(), "0@1 1@2 2@2 3@1 ")
	o.Exec(`update agentbus.tasks set history = regexp_replace(history::text, '"write":\d+,', '', 'g')::json where id = $1`, id)
	equal(t, writes(), "0@1 1@2 2@2 3@1 ")
}

func TestNoWriteIsAllowedWhereNobodyCheckedTheIdentity(t *testing.T) {
	t.Parallel()
	o, w := officeWithTwoApps(t)
	o.mia.learn("plain", "unlisted")
	o.mia.learn("mixed", "wiki", "unlisted")
	w.beatIn(signedIn{"wiki": "mia"})
	writeAt := func(id uuid.UUID, origin string) error {
		_, err := send(w, api.WorkerStep, api.StepRequest{Lease: w.lease, TaskID: id, Step: 1, Origin: origin})
		return err
	}
	plain := w.gets(o.mia.queueOn("plain"))
	err := writeAt(plain, "")
	is(t, err, api.ERPMismatch)
	equal(t, api.AsError(err).Detail, "nobody has checked who is signed in to "+originOf("unlisted")+"; an administrator must describe it as an app")
	is(t, w.report(plain, api.TaskFailed), nil)
	equal(t, o.mia.task(plain).Status, api.TaskFailed)

	mixed := w.gets(o.mia.queueOn("mixed"))
	is(t, writeAt(mixed, originOf("unlisted")), api.ERPMismatch)
	is(t, writeAt(mixed, originOf("stock")), api.InvalidRequest)
	is(t, writeAt(mixed, originOf("wiki")), nil)
}

package bus

import (
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
)

// Replicas of the last release read and write these bytes during an upgrade. If this fails, give the format a new version.
func TestFrameVersion1StaysAsItIs(t *testing.T) {
	call := request{
		from: From{Token: "t", Address: "ip"}, traceparent: "tp",
		input: api.Input{Params: url.Values{"id": {"7"}}, Header: http.Header{"H": {"v"}}, Body: []byte("{}")},
	}
	const calls = "\xd0\x0f" + "\x02t\x04ip\x04tp" + "\x04id\x027\x00" + "\x02H\x02v\x00" + "\x04{}"
	if got := marshalCalls(time.UnixMilli(1000), [][]byte{call.marshal()}); string(got) != calls {
		t.Errorf("a call is %q, want %q", got, calls)
	}
	const replies = "\x02\x90\x03\x04{}" + "\x01\x00\x00"
	answer := appendReply(nil, 1, Reply{Status: http.StatusOK, Body: []byte("{}")})
	if got := appendReply(answer, keepAliveIndex, Reply{}); string(got) != replies {
		t.Errorf("a reply and a keep-alive are %q, want %q", got, replies)
	}
}

func FuzzFrame(f *testing.F) {
	f.Add("amb_s_x", "id", "7", []byte(`{"a":1}`))
	f.Add("", "a", "", []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f, 0x01})
	f.Fuzz(func(t *testing.T, token, name, value string, body []byte) {
		// Any bytes must be safe to read as a frame.
		unmarshalCalls(body)
		_ = maps.Collect(unmarshalReplies(body))

		name = "n" + name
		sent := request{
			from: From{token, value}, traceparent: name,
			input: api.Input{Params: url.Values{name: {value, token}}, Header: http.Header{name: {value}}, Body: append([]byte{}, body...)},
		}
		due := time.UnixMilli(1_800_000_000_000)
		deadline, got := unmarshalCalls(marshalCalls(due, [][]byte{sent.marshal(), sent.marshal()}))
		if !deadline.Equal(due) || !reflect.DeepEqual(got, []request{sent, sent}) {
			t.Errorf("sent %+v twice, got %+v, due %v", sent, got, deadline)
		}
		replies := map[int]Reply{7: {http.StatusOK, sent.input.Body}, 0: {http.StatusNotFound, []byte(name)}}
		if got := maps.Collect(unmarshalReplies(appendReply(appendReply(nil, 7, replies[7]), 0, replies[0]))); !reflect.DeepEqual(got, replies) {
			t.Errorf("sent %+v, got %+v", replies, got)
		}
	})
}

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

package mcp_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// BenchmarkBesideHTTP reads one todo over plain HTTP and as a tool, with the
// same bare client, so that the difference is the server's.
func BenchmarkBesideHTTP(b *testing.B) {
	f := startFixture(b)
	for _, size := range []int{200, 200_000} {
		f.deliver(`{"text":"` + strings.Repeat("word ", size/5) + `"}`)
		id := ambittest.Call(b, f.owner.Client, api.ListTodos, api.TodoQuery{}).Items[0].ID.String()
		for _, face := range []string{"http", "mcp"} {
			read := func() {
				r := request(b, f.URL, f.endpoint.Token, toolCall("get_todo", `{"id":"`+id+`"}`))
				if face == "http" {
					r.Method = http.MethodGet
					r.URL.Path = "/api/v1/todos/" + id
					r.Body = nil
					r.ContentLength = 0
				}
				if _, answer := f.send(r); len(answer) < size+200 {
					b.Error(answer)
				}
			}
			b.Run(fmt.Sprintf("bytes=%d/%s/alone", size, face), func(b *testing.B) {
				for b.Loop() {
					read()
				}
			})
			b.Run(fmt.Sprintf("bytes=%d/%s/crowd", size, face), func(b *testing.B) {
				b.SetParallelism(16)
				b.RunParallel(func(pb *testing.PB) {
					for pb.Next() {
						read()
					}
				})
			})
		}
	}
}

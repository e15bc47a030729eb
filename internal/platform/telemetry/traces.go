// Package telemetry holds the process's traces and metrics.
package telemetry

import (
	"context"
	"os"
	"strings"
	"sync/atomic"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// tracer is nil while tracing is off, so that hot paths pay one load for it.
var tracer atomic.Pointer[trace.Tracer]

var noSpan trace.Span = noop.Span{}

// ExportTraces sends spans by OTLP over HTTP if the standard variables name a collector.
// stop flushes what is left.
func ExportTraces(ctx context.Context, serviceName string) (stop func(context.Context) error, err error) {
	named := os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT") != "" || os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
	if !named || os.Getenv("OTEL_TRACES_EXPORTER") == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return func(context.Context) error { return nil }, nil
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	process, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", serviceName)), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(process))
	active := provider.Tracer("github.com/ambitworks/ambit")
	tracer.Store(&active)
	return func(ctx context.Context) error {
		tracer.Store(nil)
		return provider.Shutdown(ctx)
	}, nil
}

// StartServer starts the span of a request that has arrived, under its W3C traceparent if it has one.
func StartServer(ctx context.Context, name, traceparent string) (context.Context, trace.Span) {
	active := tracer.Load()
	if active == nil {
		return ctx, noSpan
	}
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent})
	return (*active).Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer)) //nolint:spancheck // The caller ends it.
}

// StartClient starts the span of a call to another system. Work outside any request is not traced.
func StartClient(ctx context.Context, system, name string) (context.Context, trace.Span) {
	active := tracer.Load()
	if active == nil || !trace.SpanContextFromContext(ctx).IsValid() {
		return ctx, noSpan
	}
	return (*active).Start(ctx, system+" "+name, trace.WithSpanKind(trace.SpanKindClient)) //nolint:spancheck // The caller ends it.
}

// StartBatch starts the span of work done for several requests. It is a child
// of the first sampled one and is linked to the others.
func StartBatch(ctx context.Context, size int, request func(int) context.Context) (context.Context, trace.Span) {
	active := tracer.Load()
	if active == nil {
		return ctx, noSpan
	}
	var links []trace.Link
	for i := range size {
		if link := trace.LinkFromContext(request(i)); link.SpanContext.IsSampled() {
			links = append(links, link)
		}
	}
	if len(links) == 0 {
		return ctx, noSpan
	}
	ctx = trace.ContextWithSpanContext(ctx, links[0].SpanContext)
	return (*active).Start(ctx, "batch", trace.WithLinks(links[1:]...), trace.WithAttributes(attribute.Int("batch.size", size))) //nolint:spancheck // The caller ends it.
}

// Traceparent returns the W3C header that continues ctx's trace, or "".
func Traceparent(ctx context.Context) string {
	if tracer.Load() == nil {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier["traceparent"]
}

// EndWithStatus ends a request's span. It records the status alone, since an error's text may quote input.
func EndWithStatus(span trace.Span, status int) {
	if span.IsRecording() {
		span.SetAttributes(attribute.Int("http.response.status_code", status))
		if status >= 500 {
			span.SetStatus(codes.Error, "")
		}
	}
	span.End()
}

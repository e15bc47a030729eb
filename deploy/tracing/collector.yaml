receivers:
  otlp:
    protocols:
      http: {endpoint: "0.0.0.0:4318"}
exporters:
  # Newer collectors prefer the name otlp_http, which the offline image does not know.
  otlphttp: {endpoint: "http://jaeger:4318"}
service:
  pipelines:
    traces: {receivers: [otlp], exporters: [otlphttp]}

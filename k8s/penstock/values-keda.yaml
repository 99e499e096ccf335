# Scales the API and each worker on its own work in flight, and on the calls that wait.
defaults:
  autoscaling: { kind: keda }

monitoring:
  podMonitor: true
  prometheusUrl: http://prometheus-operated.monitoring:9090

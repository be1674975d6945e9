# The CPU profile. Add `-f values-gpu.yaml` for GPUs. docs/operators/kubernetes.md explains the choices.
# No secret goes here: each `secret` is the name of a Secret in the release's namespace.

image:  # built from deploy/Dockerfile
  registry: ""
  repository: orthoscope
  tag: ""  # the chart's appVersion; TAG@sha256:DIGEST also works
imagePullPolicy: IfNotPresent
imagePullSecrets: []  # names

database:
  secret: ""  # required; `url` holds postgresql://user:password@host/name
  port: 5432  # for the network policy

objectStore:
  bucket: ""  # required
  endpoint: ""  # for stores other than AWS
  region: us-east-1
  secret: ""  # `accessKeyId` and `secretAccessKey`; without it, the service account's role
serviceAccountAnnotations: {}  # of the gateway's account, to give it that role

oidc:
  issuer: ""
  audience: ""
  tenantClaim: tenant

# The connections file: DICOM callers, and the PACS, EHR and webhooks. The Secret has it as
# `connections.toml`, and is mounted whole at /etc/orthoscope/connections.
connections:
  secret: ""

# Mutual TLS between the gateway, the services and Triton: `ca.crt`, `tls.crt` and `tls.key`. The
# certificate must be for *.NAMESPACE.svc, and for use by both servers and clients.
internalTls:
  secret: ""

models:
  existingClaim: ""  # a volume with a clinic's own model repository, in place of the image's
  revision: ""  # change it whenever that volume's models change

definitions:
  configMap: ""  # a clinic's own norms, measurements and analyses
  files: []  # its keys, in the order in which they apply

# Any other setting of docs/operators/serving.md, without ORTHOSCOPE_, for the gateway and every service.
settings: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}  # let bodies of 200 MB and answers of 60 s through
  grpcHost: ""  # a second host, which tlsSecret covers too
  grpcAnnotations: {}

dicom:
  enabled: false
  aeTitle: ORTHOSCOPE
  port: 11112
  serviceType: LoadBalancer
  annotations: {}  # ask for an internal load balancer
  sourceRanges: []  # required: the callers' networks
  tlsSecret: ""  # `tls.crt` and `tls.key`
  requireClientCertificate: false  # signed by that Secret's `ca.crt`

# Each workload also takes nodeSelector, tolerations, affinity, priorityClassName, podAnnotations
# and extraEnv. It has an autoscaler if maxReplicas is above replicas, which goes by CPU use unless
# `metrics` gives others. Requests are from docs/operators/capacity.md.
gateway:
  replicas: 2
  maxReplicas: 12
  resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 4Gi}}
landmarks:
  replicas: 2
  maxReplicas: 12
  resources: {requests: {cpu: 500m, memory: 384Mi}, limits: {memory: 4Gi}}
measurement:
  replicas: 2
  maxReplicas: 4
  resources: {requests: {cpu: 200m, memory: 192Mi}, limits: {memory: 512Mi}}
crossbite:
  replicas: 2
  maxReplicas: 8
  resources: {requests: {cpu: 250m, memory: 256Mi}, limits: {memory: 2Gi}}
extraction:
  replicas: 2
  maxReplicas: 4
  resources: {requests: {cpu: 100m, memory: 192Mi}, limits: {memory: 512Mi}}
reasoning:
  replicas: 2
  maxReplicas: 4
  resources: {requests: {cpu: 100m, memory: 192Mi}, limits: {memory: 512Mi}}

triton:
  enabled: true  # without it, the landmark and crossbite services run the networks themselves
  image:
    registry: ""  # required: NVIDIA's, or your mirror of it
    repository: nvidia/tritonserver
    tag: 24.10-py3  # Triton 2.51.0, which the tests run
  threads: 1  # for each network; more are a little quicker, and spend much CPU time on waiting
  extraArgs: []
  replicas: 2
  maxReplicas: 12
  resources: {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 3Gi}}

vllm:
  enabled: false
  image:
    registry: ""
    repository: vllm/vllm-openai
    tag: v0.36.0
  model: Qwen/Qwen3-4B-Instruct-2507
  revision: ""  # a commit of the model's repository
  maxModelLength: 8192
  secret: ""  # `token`, for a model that needs a Hugging Face token
  download: true  # false once the cache is full, which also closes its way out of the cluster
  cache:  # a volume for each replica, which outlives it
    size: 30Gi
    storageClassName: ""
  extraArgs: []
  replicas: 1
  maxReplicas: 1
  resources: {requests: {cpu: "2", memory: 12Gi}, limits: {memory: 24Gi, nvidia.com/gpu: 1}}

languageModel:  # a server outside the chart, in place of vllm
  url: ""
  model: ""
  secret: ""  # `key`

tracing:
  endpoint: ""  # an OTLP collector's gRPC port, such as http://collector.monitoring:4317
  share: 0.1  # of the requests that bring no trace of their own

monitoring:
  serviceMonitor: false  # these two need the Prometheus Operator
  rules: false
  dashboard: false  # a ConfigMap for Grafana's sidecar
  labels: {}  # by which your Prometheus picks its ServiceMonitors and rules

networkPolicy:
  enabled: true
  # Each list holds NetworkPolicy peers. Those that may call the gateway, as an ingress controller:
  clients: []
  prometheus:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  # Where each outside server is. An empty list allows its port at any address.
  dns: []
  database: []
  objectStore: []
  oidc: []
  languageModel: []
  tracing: []
  modelDownload: []
  gatewayEgress: []  # whole egress rules: for each PACS, EHR and webhook, and a role's tokens

listenAddress: 0.0.0.0  # "::" on IPv6

# One server: every service in one process, with Prometheus and Grafana. See docs/operators/one-server.md.
name: orthoscope

x-common: &common
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}  # which rotates, so that logs cannot fill the disk

services:
  orthoscope:
    <<: *common
    build: {context: .., dockerfile: deploy/Dockerfile}
    image: orthoscope:0.1.0
    command: [serve]
    env_file: [{path: orthoscope.env, required: false}]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    read_only: true
    tmpfs: [/tmp]
    volumes: ["data:/data"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
      interval: 15s
      start_period: 30s

  prometheus:
    <<: *common
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - ./prometheus/targets/orthoscope.yml:/etc/prometheus/targets/orthoscope.yml:ro
      - prometheus:/prometheus

  grafana:
    <<: *common
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?put GRAFANA_PASSWORD=... in deploy/.env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/orthoscope.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/dashboard.json:/etc/grafana/orthoscope.json:ro
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - grafana:/var/lib/grafana

volumes:
  data:
  prometheus:
  grafana:

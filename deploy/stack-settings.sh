# The part of deploy/stack that keeps the file of secrets and settings.

# The volumes depend on these, so they are never made anew for existing data.
lasting_secrets=(AMBIT_ENCRYPTION_KEYS AMBIT_NATS_SECRET NATS_ROUTE_PASSWORD POSTGRES_PASSWORD {OWNER,AUTHZ,SCOPES,BROWSER_GRANTS,AGENTBUS}_DATABASE_PASSWORD)
# An operator may remove these once the stack has started.
optional_secrets=(AMBIT_ADMIN_PASSWORD AMBIT_NATS_AUDIT_PASSWORD)

read_settings() { [ ! -e "$env_file" ] || LC_ALL=C awk -v "colons=$compose_takes_colons" "$@" -f "$here/settings.awk" "$env_file"; }
stored() { read_settings -v "get=$1"; }
setting() { echo "${!1:-$(stored "$1")}"; }

store() (
  [ "$(stored "$1")" != "$2" ] || return 0
  umask 077
  [ -e "$env_file" ] || echo "# Secrets and settings of the stack. Keep a copy apart from your backups." >"$env_file"
  read_settings -v "without=$1" >"$env_file.new"
  printf '%s=%s\n' "$1" "$2" >>"$env_file.new"
  mv "$env_file.new" "$env_file"
)
default() { [ -n "$(stored "$1")" ] || store "$1" "$2"; }

make_secrets() {
  local name
  for name in "${lasting_secrets[@]}" "${optional_secrets[@]}"; do
    default "$name" "${!name:-$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')}"
  done
}

require_secrets() {
  local name
  for name in "${lasting_secrets[@]}"; do
    [ -n "$(setting "$name")" ] || fail "$env_file lacks $name, and a new one would not fit the existing data. Put back your copy of that file."
  done
}

default_to_offline_images() {
  default POSTGRES_IMAGE ambit-offline/postgres
  default NATS_IMAGE ambit-offline/nats
  if [ "$(stored TRACING)" = 1 ]; then
    docker image inspect ambit-offline/jaeger >/dev/null 2>&1 || "$here/offline/build.sh" jaeger
    default COLLECTOR_IMAGE ambit-offline/jaeger
    default JAEGER_IMAGE ambit-offline/jaeger
  fi
}

# From version 18 on, the official image wants its volume one folder higher, and says so by the volume that it declares.
remember_volume_path() {
  local image path=/var/lib/postgresql/data
  image=$(stored POSTGRES_IMAGE)
  if [ -n "$image" ]; then
    docker image inspect "$image" >/dev/null 2>&1 || docker pull -q "$image" >/dev/null
    case $(docker image inspect --format '{{json .Config.Volumes}}' "$image") in
      *'"/var/lib/postgresql"'*) path=/var/lib/postgresql ;;
    esac
  fi
  store POSTGRES_VOLUME_PATH "$path"
}

remember_settings() {
  local name
  for name in SCALE TRACING HTTP_PORT_2 {HTTP,NATS,JAEGER}_PORT {AMBIT,POSTGRES,NATS,COLLECTOR,JAEGER}_IMAGE; do
    [ -z "${!name:-}" ] || store "$name" "${!name}"
  done
  [ "${OFFLINE:-}" != 1 ] || default_to_offline_images
  default HTTP_PORT 8080
  default AMBIT_IMAGE ambit:local
  remember_volume_path
}

# Compose itself reads the secret here, so the passwords follow from just what NATS will be given.
derive_nats_passwords() {
  local passwords service password
  passwords=$(GATEWAY_NATS_PASSWORD=unused AUTHZ_NATS_PASSWORD= SCOPES_NATS_PASSWORD= BROWSER_GRANTS_NATS_PASSWORD= AGENTBUS_NATS_PASSWORD= \
    compose run --rm -T --no-deps --entrypoint sh nats-config -ec \
    'for service in gateway authz scopes browser-grants agentbus; do printf "%s " $service; ambit nats-password $service; done' </dev/null)
  while read -r service password; do
    store "$(echo "$service" | tr a-z- A-Z_)_NATS_PASSWORD" "$password"
  done <<<"$passwords"
}

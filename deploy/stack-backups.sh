# The part of deploy/stack that runs `ambit backup` and `ambit restore`, in compose's service `tools`.

# share_file sets file, tool_options and tool_arguments, so that the container reaches the file among these arguments.
share_file() {
  local argument folder
  tool_options=(--rm -T --user "$(id -u):$(id -g)")
  tool_arguments=()
  file=
  for argument; do
    if [ "${argument:0:1}" != - ]; then
      file=$argument
      [ ! -L "$file" ] || file=$(realpath "$file")
      folder=$(cd "$(dirname "$file")" && pwd)
      [ "${folder/:/}" = "$folder" ] || fail "Docker cannot share $folder, which has a colon in its name."
      tool_options+=(-v "$folder:/backups" -w /backups)
      argument=./$(basename "$file")
    fi
    tool_arguments+=("$argument")
  done
}

copy_program() { compose run --rm -T --no-deps program </dev/null; }

# running prints the containers of these services that run.
running() {
  local service
  for service; do
    docker ps -q --filter "label=com.docker.compose.project=$(echo "$project" | tr A-Z a-z)" --filter "label=com.docker.compose.service=$service"
  done
}

# with_database COMMAND runs one of the two commands. It leaves PostgreSQL running only if it ran before.
with_database() {
  local status=0 ran_before
  ran_before=$(running postgres)
  compose run "${tool_options[@]}" tools "$1" ${tool_arguments[@]+"${tool_arguments[@]}"} </dev/null || status=$?
  [ -n "$ran_before" ] || compose stop postgres
  return $status
}

backup() {
  has_database || fail "The stack $project has no database, so there is nothing to back up."
  require_secrets
  share_file "$@"
  copy_program
  with_database backup
}

restore() {
  local services status=0
  require_secrets
  remember_settings
  share_file "$@"
  copy_program
  case " $* " in
    *" --check "* | *" --help "* | *" -h "*)
      compose run "${tool_options[@]}" --no-deps tools restore "${tool_arguments[@]}" </dev/null
      return
      ;;
  esac
  # A bad file must not even interrupt the service.
  [ -z "$file" ] || compose run "${tool_options[@]}" --no-deps tools restore --check "./$(basename "$file")" </dev/null >&2
  services=$(running gateway gateway-2 authz scopes browser-grants agentbus)
  [ -z "$services" ] || docker stop --time 20 $services >/dev/null
  with_database restore || status=$?
  if [ $status = 0 ]; then
    # Not the same containers: they may be older than the program that has just migrated the backup.
    [ -z "$services" ] || up >&2
  elif [ -n "$services" ]; then
    docker start $services >/dev/null
  fi
  return $status
}

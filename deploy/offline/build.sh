#!/usr/bin/env bash
# `build.sh [IMAGE...]` builds stand-ins for the official images from Debian's packages and Go modules.
# It needs a Debian host.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022

# unpack DIR PACKAGE... puts packages and what they depend on into DIR. No install script runs,
# so whatever only those need stays out, as does PostgreSQL's JIT compiler.
unpack() {
  local root=$1 deb
  shift
  mkdir -p "$root" "$root.debs/partial"
  apt-get install -qq --yes --download-only --no-install-recommends -o Debug::NoLocking=1 -o APT::Sandbox::User=root \
    -o Dir::State::status=/dev/null -o Dir::Cache::archives="$root.debs" -o Dir::Cache::pkgcache= "$@" >/dev/null
  for deb in "$root.debs"/*.deb; do
    case ${deb##*/} in
      libllvm* | libz3* | libperl*) ;;
      lib* | zlib* | busybox* | ca-certificates* | tzdata* | postgresql-[0-9]* | postgresql-client-[0-9]*) dpkg-deb -x "$deb" "$root" ;;
    esac
  done
  rm -rf "$root"/usr/share/{doc,man,locale} "$root"/usr/lib/postgresql/*/lib/{bitcode,llvmjit*}
}

# finish DIR adds a shell with its tools, and the few files that programs expect.
finish() {
  local root=$1 busybox applet
  mkdir -p "$root"/{bin,etc,usr/local/bin}
  install -d -m 1777 "$root/tmp" "$root/var/tmp"
  busybox=$(cd "$root" && find bin usr/bin -name busybox -print -quit)
  for applet in $("$root/$busybox" --list); do
    [ -e "$root/bin/$applet" ] || ln -s "/$busybox" "$root/bin/$applet"
  done
  printf '%s\n' root:x:0:0::/:/bin/sh postgres:x:999:999::/var/lib/postgresql:/bin/sh >"$root/etc/passwd"
  printf '%s\n' root:x:0: postgres:x:999: >"$root/etc/group"
}

# import DIR NAME makes an image of a folder.
import() { tar -C "$1" --owner=0 --group=0 -c . | docker import --change 'ENV PATH=/usr/local/bin:/usr/bin:/bin' - "$2" >/dev/null; }

build_base() {
  unpack "$work/base" busybox-static libc6 ca-certificates
  finish "$work/base"
  mkdir -p "$work/base/etc/ssl/certs"
  cat "$work"/base/usr/share/ca-certificates/mozilla/*.crt >"$work/base/etc/ssl/certs/ca-certificates.crt"
  import "$work/base" ambit-offline/base
}

build_postgres() {
  local root=$work/postgres package
  package=$(apt-cache depends postgresql | grep -om1 'postgresql-[0-9]\+')
  unpack "$root" busybox-static "$package"
  finish "$root"
  ln -sr "$root"/usr/lib/postgresql/*/bin/* "$root/usr/local/bin"
  install "$here/postgres-entrypoint.sh" "$root/usr/local/bin/docker-entrypoint.sh"
  import "$root" ambit-offline/postgres
  docker build -q -t ambit-offline/postgres - >/dev/null <<'DOCKERFILE'
FROM ambit-offline/postgres
ENV PGDATA=/var/lib/postgresql/data
RUN mkdir -p $PGDATA /var/run/postgresql /docker-entrypoint-initdb.d && chown postgres:postgres $PGDATA /var/run/postgresql
USER postgres
VOLUME $PGDATA
EXPOSE 5432
STOPSIGNAL SIGINT
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["postgres"]
DOCKERFILE
}

# package IMAGE PROGRAM makes an image of $work/IMAGE/PROGRAM.
package() {
  printf '%s\n' 'FROM ambit-offline/base' "COPY $2 /usr/local/bin/" 'USER 65532:65532' "ENTRYPOINT [\"$2\"]" >"$work/$1/Dockerfile"
  docker build -q -t "ambit-offline/$1" "$work/$1" >/dev/null
}

# The server is the version that ambit embeds.
build_nats() {
  CGO_ENABLED=0 go build -C "$here" -o "$work/nats/nats-server" github.com/nats-io/nats-server/v2
  package nats nats-server
}

# This module is Jaeger 2.12, which is built on the OpenTelemetry collector and so stands in for that too.
# It lacks the web pages, which need npm. A module of its own keeps it out of Ambit's go.mod, and
# leaving out the optimizer shortens a long build.
build_jaeger() {
  local program=github.com/jaegertracing/jaeger/cmd/jaeger
  mkdir "$work/module"
  (
    cd "$work/module"
    go mod init jaeger
    go get -tool "$program@v1.75.0"
    CGO_ENABLED=0 go build -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' -o "$work/jaeger/jaeger" "$program"
  ) 2>"$work/module.log" || { tail -20 "$work/module.log" >&2; exit 1; }
  package jaeger jaeger
}

apt-cache show postgresql >/dev/null 2>&1 || apt-get update -qq
[ $# -gt 0 ] || set -- base postgres nats $([ "${TRACING:-}" != 1 ] || echo jaeger)
for image; do
  echo "Building ambit-offline/$image"
  "build_$image"
done

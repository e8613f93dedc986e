# What the launchers share. They set $root, the checkout, first.
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "$1" >&2
  exit 70
}

# Usage: is_newer_than_sources FILE DIRECTORY...
is_newer_than_sources() {
  [ -f "$1" ] && [ -z "$(file=$1 && shift && cd "$root" &&
    find "$@" \( -name target -o -name .git \) -prune -o \
      \( -name pom.xml -o -path '*/src/main/*' \) -newer "$file" -print)" ]
}

# Usage: build MODULE MAVEN_ARGUMENT...
# Leaves standard input and output alone, which belong to the program.
build() {
  command -v mvn >/dev/null || fail "Maven is needed to build $1, but mvn is not on the PATH"
  echo "Building $1..." >&2
  log=$root/$1/target/build.log
  mkdir -p "$root/$1/target"
  (cd "$root" && mvn -B -q -am -pl "$@") </dev/null >"$log" 2>&1 || fail "$(cat "$log")"
}

command -v "$java" >/dev/null || fail "JDK 17 or later is needed, but $java was not found"

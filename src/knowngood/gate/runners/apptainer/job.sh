#!/bin/sh
# One gate run under Apptainer. Nothing is ever written into this script: all comes as arguments.
#
#   job.sh SECONDS GPUS IMAGE SPEC [APPTAINER_OPTION...]
#
# It starts in the job's folder, and leaves there the image's stdout and stderr, and its own notes.
# The file `data` lists what must be the same here as where it was fingerprinted, and
# `written` the image's folders that must be writable, the code's first.
# If OWNER_PID is set, the run ends when that process does.

seconds=$1 gpus=$2 image=$3 spec=$4
shift 4

note() { printf '%s\n' "$*" >>notes; }
fault() {
    note fault "$(uname -n): $*"
    exit 3
}

# Apptainer takes mounts and variables from its own environment, so it gets nearly none.
apptainer() {
    exec env -i PATH="$PATH" HOME="$HOME" ${LD_LIBRARY_PATH:+"LD_LIBRARY_PATH=$LD_LIBRARY_PATH"} \
        ${CUDA_VISIBLE_DEVICES:+"APPTAINERENV_CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES"} \
        APPTAINER_TMPDIR="$scratch" apptainer --quiet "$@"
}

# Prints the processes under $1 as the host numbers them, which is how most drivers report them.
host_pids() {
    grep -sH '^PPid:' /proc/[0-9]*/status | awk -F '[/:\t]' -v root="$1" '
        { parent[$3] = $NF }
        END {
            for (pid in parent)
                for (up = parent[pid]; up in parent; up = parent[up])
                    if (up == root) { list = list "," pid; break }
            print "{\"host_pids\":[" substr(list, 2) "]}"
        }'
}

# shellcheck disable=SC2317,SC2329  # the trap calls it
clean_up() {
    # shellcheck disable=SC2086  # a list of numbers
    kill -KILL $container $helpers 2>/dev/null
    chmod -R u+rwx "$scratch"
    rm -rf "$scratch"
}

while IFS= read -r stamp && IFS= read -r path; do
    [ "$(stat -L -c '%i %Y' "$path")" = "$stamp" ] || fault "$path is not the data that was" \
        'fingerprinted. If the nodes have their own copy, give it a "version" in workload.data.'
done <data

container='' helpers=''
scratch=$(mktemp -d "${SLURM_TMPDIR:-${TMPDIR:-/tmp}}/knowngood.XXXXXX") || fault "no scratch space."
trap clean_up EXIT
trap 'fault "the job was told to end."' HUP INT TERM
set -- --workdir "$scratch" "$@"

# The image is read-only, so the code is copied out and mounted over itself.
# What cannot even start is the node's fault. Some sites forbid network namespaces.
supervise=/.knowngood/bin/supervise
unpack() { (apptainer exec "$@" "$image" $supervise --unpack "$spec" /tmp/.written/0); }
# Without root, mounting the image takes FUSE. Where that is closed, it is extracted instead.
if [ ! -w /dev/fuse ] && ! (apptainer exec "$@" "$image" $supervise --help) >/dev/null 2>&1; then
    set -- --unsquash "$@"
fi
if unpack --net --network none "$@" 2>/dev/null; then
    set -- --net --network none "$@"
elif unpack "$@" 2>>stderr; then
    note unenforced network
else
    fault "Apptainer cannot start the image: $(tail -n 1 stderr)"
fi
mv "$scratch/tmp/.written" "$scratch/written" || fault "cannot write in $scratch."
n=0
while IFS= read -r path; do
    mkdir -p "$scratch/written/$n"
    set -- "--mount=type=bind,\"source=$scratch/written/$n\",\"destination=$path\"" "$@"
    n=$((n + 1))
done <written

mkfifo "$scratch/stdin" || fault "cannot make a pipe in $scratch."
note started
apptainer exec "$@" "$image" $supervise --gate "$spec" <"$scratch/stdin" >>stdout 2>>stderr &
container=$!
(while [ "$gpus" -gt 0 ] && host_pids "$container"; do sleep 1; done) >"$scratch/stdin" &
helpers=$!
(
    deadline=$(($(date +%s) + seconds))
    while [ "$(date +%s)" -le "$deadline" ] && kill -0 "${OWNER_PID:-$$}"; do sleep 1; done
    note deadline
    kill -KILL "$container"
) &
helpers="$helpers $!"

wait "$container"
status=$? container=''
note exit "$status"
exit "$status"

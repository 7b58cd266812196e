/** The bash that runs on the machine. It needs only coreutils, findutils and grep. */
import { shellWord } from '@temperkit/core';
import { WORKSPACE } from '../paths.ts';
import type { SandboxLimits } from '../settings.ts';
import { ulimitsFor } from '../ulimits.ts';

export const prepareScript = (uid: string): string => `mkdir -p ${WORKSPACE} && chown ${shellWord(uid)} ${WORKSPACE}`;

/**
 * Runs `folder/command`, and leaves its output and exit code beside it, where a pause cannot lose them as it would a stream.
 *
 * The server signals only one process, so a line on standard input is what stops the whole command. Processes that have
 * left its group are found by a variable in their environment.
 */
export const superviseScript = (folder: string, limits: SandboxLimits): string => `
exec 3<&0 2>/dev/null
cd ${folder} && mkfifo stdout.pipe stderr.pipe || exit
# Opened here, or a command that is killed before it opens them would leave the readers waiting.
exec 4<>stdout.pipe 5<>stderr.pipe 6<stdout.pipe 7<stderr.pipe 8>stdout.pipe 9>stderr.pipe 4>&- 5>&-
set -m
(cd ${WORKSPACE} && ${ulimitsFor(limits)} && TEMPERKIT_RUN=${folder} exec bash -c 'eval "$(<$TEMPERKIT_RUN/command)"') \\
  <stdin >&8 2>&9 3<&- 6<&- 7<&- 8>&- 9>&- &
job=$!
exec 8>&- 9>&-
set +m
stop() {
  kill -KILL -- -$job
  for path in $(grep -lzxF TEMPERKIT_RUN=${folder} /proc/[0-9]*/environ); do kill -KILL \${path//[^0-9]/}; done
}
keep() { head -c ${limits.outputBytes + 1} >$1; [ $(wc -c <$1) -le ${limits.outputBytes} ] || stop; }
keep stdout <&6 & out=$!
keep stderr <&7 & err=$!
{ read -r _ <&3; stop; } & watcher=$!
wait $job; echo $? >code
stop; wait $out $err; kill $watcher; wait; exit 0`;

/** Prints three lines: the exit code, and both streams in base64. */
export const collectScript = (folder: string): string =>
  `cd ${folder}; echo $(cat code); for name in stdout stderr; do base64 -w0 $name; echo; done; cd /; rm -rf ${folder}`;

/** Prints `ok` or a problem's code, then NUL, then the rest. `$real` is the path with its links followed. */
const withRealPath = (path: string, body: string): string => `
say() { printf '\\0%s\\0' "$1"; }; fail() { say $1; exit 0; }
real=$(realpath -m -- ${shellWord(`${WORKSPACE}/${path}`)} && echo .) || fail ELOOP; real=\${real%??}
[[ $real/ == ${WORKSPACE}/* ]] || fail outside
[ ! -L "$real" ] || fail ELOOP
${body}`;

const REGULAR = '[ ! -d "$real" ] || fail EISDIR; [ -f "$real" ] || fail ENXIO';

export const beforeReadScript = (path: string, maxBytes: number): string =>
  withRealPath(
    path,
    `[ -e "$real" ] || fail ENOENT; ${REGULAR}; [ -r "$real" ] || fail EACCES
[ $(stat -c %s "$real") -le ${maxBytes} ] || fail EDQUOT; say ok; printf %s "$real"`,
  );

export const beforeWriteScript = (path: string): string =>
  withRealPath(
    path,
    `if [ -e "$real" ]; then ${REGULAR}; fi; mkdir -p "\${real%/*}" || fail ENOTDIR
touch "$real" || fail EACCES; say ok; printf %s "$real"`,
  );

export const listScript = (path: string): string =>
  withRealPath(
    path,
    `[ -e "$real" ] || fail ENOENT; [ -d "$real" ] || fail ENOTDIR; say ok; find "$real" -type f -printf '%P\\0'; true`,
  );

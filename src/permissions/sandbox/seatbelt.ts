import { CONTROL_FOLDERS, RULES_FILES } from '../places.js';
import type { Layout } from './survey.js';

/** What ordinary programs need. The keychain, Apple events and launching apps are not among them. */
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-shm ipc-posix-sem file-read* pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.logger" "com.apple.logd"))
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/dtracehelper") (subpath "/dev/fd"))`;

/** The profile for macOS's `sandbox-exec`, in which the last rule that matches wins. */
export function seatbeltProfile({ roots, temporary, readOnly, hidden }: Layout): string {
  const names = [...CONTROL_FOLDERS, ...RULES_FILES].map(anyCase).join('|');
  return [
    BASE,
    rule('allow file-write*', [...roots, temporary]),
    rule('deny file-write*', readOnly),
    `(deny file-write* (regex #"/(${names})(/|$)"))`,
    rule(
      'deny file-read-data file-write*',
      hidden.map(({ path }) => path),
    ),
  ]
    .filter(Boolean)
    .join('\n');
}

/** A rule with no filter would apply to everything. */
function rule(action: string, paths: string[]): string {
  const filters = paths.map((path) => `(subpath "${path.replace(/["\\]/g, '\\$&')}")`);
  return filters.length > 0 ? `(${action} ${filters.join(' ')})` : '';
}

function anyCase(name: string): string {
  return name
    .replaceAll('.', '\\.')
    .replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
}

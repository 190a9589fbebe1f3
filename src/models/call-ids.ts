const SHORT = /^[a-zA-Z0-9]{9}$/;
const RANGE = 36n ** 9n;

/** Nine letters or digits, the one form of id that every provider takes. The same id always gives the same. */
export function shortId(id: string): string {
  if (SHORT.test(id)) return id;
  // FNV-1a
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(id)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return (hash % RANGE).toString(36).padStart(9, '0');
}

export function newCallId(): string {
  return shortId(String(Math.random()));
}

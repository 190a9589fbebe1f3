export interface Endpoint {
  /** In lower case; an IPv6 address is in brackets. */
  host: string;
  port: string;
  /** The URL without its password. */
  shown: string;
}

const DEFAULT_PORTS: Record<string, string> = {
  'http:': '80',
  'https:': '443',
  'postgres:': '5432',
  'postgresql:': '5432',
  'mysql:': '3306',
  'mariadb:': '3306',
};

/** Undefined for text that is no URL or names no host. */
export function endpointOf(text: string | URL): Endpoint | undefined {
  const url = URL.parse(String(text));
  if (!url?.hostname) return undefined;
  url.password = '';
  return {
    host: url.hostname.toLowerCase().replace(/\.+$/, ''),
    port: url.port || (DEFAULT_PORTS[url.protocol] ?? ''),
    shown: url.href,
  };
}

export function hostAndPort({ host, port }: Endpoint): string {
  return port ? `${host}:${port}` : host;
}

/** A pattern is a host, `*.domain` (the domain and all under it) or `*`, with or without a port. */
export function matchesHost(pattern: string, { host, port }: Endpoint): boolean {
  const bare = pattern.replace(/^\w+:\/\/|\/.*$/g, '');
  const [, name = `[${bare}]`, wantedPort] = /^(\[.*\]|[^:]*)(?::(\d+))?$/.exec(bare) ?? [];
  if (wantedPort && wantedPort !== port) return false;
  if (name === '*') return true;
  const domain = endpointOf(`http://${name.replace(/^\*\./, '')}`)?.host;
  return host === domain || (name.startsWith('*.') && host.endsWith(`.${domain}`));
}

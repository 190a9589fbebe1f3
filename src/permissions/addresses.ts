import { BlockList, isIP } from 'node:net';

const NOT_PUBLIC_V4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3',
];
const NOT_PUBLIC_V6 = ['::/96', '64:ff9b:1::/48', '2002::/16', 'fc00::/7', 'fe80::/9', 'ff00::/8'];

const notPublic = new BlockList();
for (const [address = '', bits] of NOT_PUBLIC_V4.map((range) => range.split('/'))) {
  notPublic.addSubnet(address, Number(bits), 'ipv4');
  // NAT64 carries an IPv4 address in its last 32 bits.
  notPublic.addSubnet(`64:ff9b::${address}`, 96 + Number(bits), 'ipv6');
}
for (const [address = '', bits] of NOT_PUBLIC_V6.map((range) => range.split('/')))
  notPublic.addSubnet(address, Number(bits), 'ipv6');

/** Whether an address, or a name by its form alone, is on this machine or a private network. */
export function isPrivateHost(host: string): boolean {
  const address = host.replace(/^\[|\]$|%.*/g, '');
  const family = isIP(address);
  if (family) return notPublic.check(address, family === 4 ? 'ipv4' : 'ipv6');
  return /^[^.]*$|\.(localhost|local|internal|home\.arpa)$/i.test(host);
}

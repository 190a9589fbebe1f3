import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, chown, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { aptInstall, condaEnvironment, findProgram } from '../../scripts/lib/install.mjs';
import { eventually } from './eventually.js';

export const PASSWORD = 'p@ss/wörd#1';

export interface DatabaseServer {
  /** Of the database `shop`, for an account with every privilege, without its password. */
  url: string;
  /** Signs the server's certificate, which names 127.0.0.1 alone. */
  caFile: string;
  /** The server may write here. */
  folder: string;
  /** Runs SQL past Tiller. */
  sql(text: string): Promise<unknown[][]>;
  stop(): Promise<void>;
}

// Neither server runs as root.
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

export async function startPostgres(): Promise<DatabaseServer> {
  const bin = await postgresPrograms();
  const { folder, port } = await prepare();
  await writeFile(path.join(folder, 'password'), PASSWORD);
  await run(
    folder,
    path.join(bin, 'initdb'),
    '-D data -U app --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync',
  );
  const settings = [
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'fsync=off',
    'timezone=Asia/Shanghai',
    'datestyle=German',
    'ssl=on',
    'ssl_cert_file=../server.pem',
    'ssl_key_file=../server.key',
  ];
  const stop = serve(
    folder,
    path.join(bin, 'postgres'),
    ['-D', 'data', '-p', String(port), ...settings.flatMap((each) => ['-c', each])],
    'SIGQUIT',
  );
  const sql = async (text: string, database = 'shop'): Promise<unknown[][]> => {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'app', password: PASSWORD, database });
    await client.connect();
    return (await client.query({ text, rowMode: 'array' }).finally(() => client.end())).rows;
  };
  await eventually(() => sql('CREATE DATABASE shop', 'postgres'));
  return {
    url: `postgres://app@127.0.0.1:${port}/shop`,
    caFile: path.join(folder, 'ca.pem'),
    folder,
    sql,
    stop,
  };
}

export async function startMariaDb(): Promise<DatabaseServer> {
  const { installer, server } = await mariaDbPrograms();
  const { folder, port } = await prepare();
  const data = `--no-defaults --datadir=${path.join(folder, 'data')} --innodb-log-file-size=4M --innodb-flush-log-at-trx-commit=0`;
  await run(folder, installer, `${data} --skip-test-db --skip-name-resolve`);
  await writeFile(
    path.join(folder, 'init.sql'),
    `SET NAMES utf8mb4;\nCREATE DATABASE shop CHARACTER SET utf8mb4;\nGRANT ALL ON *.* TO app@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';\n`,
  );
  const files = {
    'init-file': 'init.sql',
    socket: 'socket',
    'ssl-cert': 'server.pem',
    'ssl-key': 'server.key',
  };
  const flags = Object.entries(files).map(([flag, file]) => `--${flag}=${path.join(folder, file)}`);
  const stop = serve(
    folder,
    server,
    [...data.split(' '), '--bind-address=127.0.0.1', `--port=${port}`, '--skip-name-resolve', ...flags],
    'SIGKILL',
  );
  const sql = async (text: string): Promise<unknown[][]> => {
    const connection = await mysql.createConnection({
      host: '127.0.0.1',
      port,
      user: 'app',
      password: PASSWORD,
      database: 'shop',
      multipleStatements: true,
      rowsAsArray: true,
    });
    return (await connection.query(text).finally(() => connection.end()))[0] as unknown[][];
  };
  await eventually(() => sql('SELECT 1'));
  return {
    url: `mysql://app@127.0.0.1:${port}/shop`,
    caFile: path.join(folder, 'ca.pem'),
    folder,
    sql,
    stop,
  };
}

/** A loopback port that was free a moment ago. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function postgresPrograms(): Promise<string> {
  if (!findProgram('apt-get')) return path.join(await condaEnvironment('postgresql', ['postgresql']), 'bin');
  await aptInstall(['postgresql', 'openssl']);
  const bins = (await readdir(DEBIAN_POSTGRES)).map((version) => path.join(DEBIAN_POSTGRES, version, 'bin'));
  return bins.findLast((bin) => existsSync(path.join(bin, 'initdb')))!;
}

async function mariaDbPrograms(): Promise<{ installer: string; server: string }> {
  const [installer, server] = [findProgram('mariadb-install-db'), findProgram('mariadbd')];
  if (installer && server) return { installer, server };
  await aptInstall(['mariadb-server-core', 'mariadb-client-core', 'openssl']);
  return { installer: '/usr/bin/mariadb-install-db', server: '/usr/sbin/mariadbd' };
}

/** A folder with a certificate authority and a server certificate in it. */
async function prepare(): Promise<{ folder: string; port: number }> {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'tiller-db-'));
  if (NOBODY) await chown(folder, NOBODY.uid, NOBODY.gid);
  const certificate = 'req -x509 -newkey rsa:2048 -nodes -days 2';
  await run(folder, 'openssl', `${certificate} -subj /CN=authority -keyout ca.key -out ca.pem`);
  await run(
    folder,
    'openssl',
    `${certificate} -subj /CN=server -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.pem`,
  );
  await chmod(path.join(folder, 'server.key'), 0o600);
  return { folder, port: await freePort() };
}

async function run(cwd: string, program: string, words: string): Promise<void> {
  await promisify(execFile)(program, words.split(' '), { cwd, ...NOBODY });
}

function serve(cwd: string, program: string, args: string[], ending: NodeJS.Signals): () => Promise<void> {
  const child = spawn(program, args, { cwd, stdio: 'ignore', ...NOBODY });
  const exited = once(child, 'exit');
  process.once('exit', () => child.kill(ending));
  return async () => {
    child.kill(ending);
    await exited;
    await rm(cwd, { recursive: true, force: true });
  };
}

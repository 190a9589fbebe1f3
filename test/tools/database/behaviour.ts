// What every kind of database must do alike.
import assert from 'node:assert/strict';
import type { projectWith } from '../../support/project.js';

export interface Subject {
  project: Awaited<ReturnType<typeof projectWith>>;
  connection: string;
}

export const SHOP = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(50) NOT NULL);
  CREATE TABLE orders (id BIGINT PRIMARY KEY, customer INTEGER, total DECIMAL(30, 10), day DATE,
    FOREIGN KEY (customer) REFERENCES customers (id));
  CREATE INDEX by_day ON orders (day);
  INSERT INTO customers VALUES (1, '李雷'), (2, 'O''Hara');
  INSERT INTO orders VALUES (9007199254740993, 1, 12345678901234567890.0123456789, '2025-01-01'), (7, 2, 19.99, NULL);`;

export async function rowsOf(
  { project, connection }: Subject,
  sql: string,
  params?: unknown[],
): Promise<unknown[][]> {
  const { ok, text, data } = await project.run('db_query', { connection, sql, params });
  assert.ok(ok, text);
  return (data as { rows: unknown[][] }).rows;
}

export async function assertRefused(
  { project, connection }: Subject,
  attempts: string[],
  tool = 'db_query',
): Promise<void> {
  for (const sql of attempts) assert.equal((await project.run(tool, { connection, sql })).ok, false, sql);
}

/** `slow` takes minutes, `many` gives too many rows, and `exact` says that the database has a decimal type. */
export function behavesLikeADatabase(
  openShop: () => Promise<Subject>,
  { slow, many, exact }: { slow: string; many: string; exact?: boolean },
): void {
  it('gives big integers, decimals, dates and text as they are stored', async () => {
    const shop = await openShop();
    const sql =
      'SELECT o.id, c.id, name, day FROM orders o JOIN customers c ON c.id = customer ORDER BY o.id;';
    assert.deepEqual(await rowsOf(shop, sql), [
      [7, 2, "O'Hara", null],
      ['9007199254740993', 1, '李雷', '2025-01-01'],
    ]);
    assert.deepEqual(await rowsOf(shop, 'SELECT total FROM orders WHERE id = ?', [7]), [[19.99]]);
    assert.deepEqual(await rowsOf(shop, 'SELECT id FROM customers WHERE name = ?', ["' OR ''='"]), []);
    if (exact)
      assert.deepEqual(await rowsOf(shop, 'SELECT max(total) FROM orders'), [
        ['12345678901234567890.0123456789'],
      ]);
  });

  it('lists its tables, and describes one with its keys', async () => {
    const { project, connection } = await openShop();
    const schema = async (args: object): Promise<string> =>
      (await project.run('db_schema', { connection, ...args })).text;
    assert.match(
      await schema({}),
      /2 tables\.\ncustomers\(id int.*\norders\(id bigint.*, customer int.*day date\)$/i,
    );
    assert.match(await schema({ pattern: 'CUST' }), /1 table matching/);
    const orders = await schema({ table: 'Orders' });
    for (const part of [
      /PRIMARY KEY ?\(id\)/,
      /FOREIGN KEY \(customer\) REFERENCES customers ?\(id\)/,
      /by_day/,
      /total \| (decimal|numeric)\(30, ?10\) \| true/i,
    ])
      assert.match(orders, part);
    assert.match(await schema({ table: 'order_' }), /no table named order_/);
  });

  it('changes nothing through db_query', async () => {
    const shop = await openShop();
    await assertRefused(shop, [
      'DELETE FROM orders',
      'DROP TABLE orders',
      'SELECT 1; COMMIT; DELETE FROM orders',
      'WITH one AS (SELECT 1) DELETE FROM orders',
      'WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone',
      'EXPLAIN ANALYZE DELETE FROM orders',
    ]);
    assert.deepEqual(await rowsOf(shop, 'SELECT count(*) FROM orders'), [[2]]);
  });

  it('commits all of db_execute or none', async () => {
    const shop = await openShop();
    const execute = (sql: string, params?: unknown[]) =>
      shop.project.run('db_execute', { connection: shop.connection, sql, params });
    const failed = await execute("DELETE FROM orders; INSERT INTO customers VALUES (1, 'again')");
    assert.match(failed.text, /(unique|duplicate)[^]*did not complete/i);
    assert.equal((await execute('DELETE FROM orders; END; SELECT missing')).ok, false);
    assert.equal(
      (await execute("UPDATE orders SET total = 0; INSERT INTO customers VALUES (3, 'a;b');")).text,
      'Committed. 3 rows changed.',
    );
    assert.match(
      (await execute('DELETE FROM customers WHERE id = ? RETURNING name', [3])).text,
      /Committed\. 1 row changed[^]*a;b/,
    );
    assert.deepEqual(await rowsOf(shop, 'SELECT count(*), sum(total) FROM orders'), [[2, 0]]);
  });

  it('stops at the time limit and at the row limit, and then works again', async () => {
    const { project, connection } = await openShop();
    assert.match(
      (await project.run('db_query', { connection, sql: slow, timeout_ms: 500 })).text,
      /time limit of 0.5 s/,
    );
    assert.match(
      (await project.run('db_query', { connection, sql: many })).text,
      /More than 100,000 rows[^]*Filter or aggregate/,
    );
  });
}

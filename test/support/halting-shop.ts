import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readHalted, waitUntilCaughtUp } from '../../client/admin/status';
import { verify } from '../../client/admin/verify';
import { parseSettings } from '../../domain/settings';
import { partitionFor } from '../../runtime/log/partitioner';
import { publishSettings } from '../../runtime/settings/published-settings';
import { Sandbox } from '../../sandbox/sandbox';
import { stockQuery } from '../../schemas/queries/ledger';
import { injectBrokerFaults } from './broker-faults';
import { at, BASE_SETTINGS, count } from './scenario';

const skusIn = (partition) => [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].filter((sku) => partitionFor(sku, 2) === partition);
/** The faults strike partition 0, which has SICK and its NEIGHBOUR. WELL is in partition 1. */
export const [SICK, NEIGHBOUR] = skusIn(0);
export const [WELL] = skusIn(1);

/** A sandbox of two partitions that may halt, with 100 of each SKU. Its log is in memory, and its caches may be on disk. */
export async function openHaltingShop({ formatLevel = 2, limits = {}, cached = false } = {}) {
  const options = { partitions: 2, now: Date.parse(at('23:00')), limits, allowHalts: true, acceptLostInput: false };
  const shop = new Sandbox(options);
  const { connection } = shop;
  const folder = mkdtempSync(join(tmpdir(), 'stockline-halts-'));
  if (cached) Object.assign(options, { dataDir: folder });
  const faults = injectBrokerFaults(connection.log);
  await shop.apply(BASE_SETTINGS);
  await shop.run(publishSettings(connection, 2, parseSettings(BASE_SETTINGS).file, formatLevel));
  await shop.startServices('snapshots', 'increments', 'ledger', 'skus', 'orders');
  await shop.send(count(SICK, 100, '01:00'), count(NEIGHBOUR, 100, '01:00'), count(WELL, 100, '01:00'));

  const onHand = async (sku) => (await shop.run(connection.queries.ask(stockQuery, sku, { sku })))?.onHand;
  const differences = async () => (await shop.run(verify(connection))).differences.map(({ check }) => check);

  /** Checks every place that must tell of a halt in partition 0, and that partition 1 goes on. Returns the reason. */
  async function expectHalt(cause: RegExp) {
    const halted = await readHalted(connection);
    expect(halted).toEqual([{ service: 'ledger', partition: 0, reason: expect.stringMatching(cause) }]);
    const [{ reason }] = halted;
    const host = shop.hosts.get('ledger');
    expect(host.notReadyReasons).toEqual([`ledger: partition 0 has halted: ${reason}`]);
    await shop.run(host.measure());
    const { values } = await host.registry.getSingleMetric('stockline_halted_partitions').get();
    expect(values.map(({ value }) => value).sort()).toEqual([0, 0, 1]);
    await expect(onHand(SICK)).rejects.toThrow(reason);
    await expect(shop.run(waitUntilCaughtUp(connection, 600_000))).rejects.toThrow(reason);
    expect(await differences()).toEqual(['halted']);
    const level = await onHand(WELL);
    await shop.send(count(WELL, level + 1, new Date(Date.parse(at('03:00')) + level).toISOString()));
    expect(await onHand(WELL)).toBe(level + 1);
    return reason;
  }

  return {
    shop,
    log: connection.log,
    faults,
    folder,
    onHand,
    differences,
    expectHalt,
    /** Restarts the ledger, and does something while it is stopped. */
    async restart(meanwhile: () => unknown = () => {}, { acceptLostInput = false } = {}) {
      await shop.stopServices('ledger');
      await meanwhile();
      options.acceptLostInput = acceptLostInput;
      await shop.startServices('ledger');
    },
    async close() {
      await shop.close();
      rmSync(folder, { recursive: true });
    },
  };
}

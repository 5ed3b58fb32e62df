import pino from 'pino';
import { attachConnector } from '../../connectors/kit/connector';
import { openEmbeddedLog } from '../../runtime/log/embedded';
import { partitionFor } from '../../runtime/log/partitioner';
import { readAll } from '../../runtime/log/read';
import { Records } from '../../runtime/log/record-batch';
import { publishSettings } from '../../runtime/settings/published-settings';
import { VirtualClock } from '../../runtime/time/virtual-clock';
import { openWire } from '../../runtime/wire';
import { allTopics } from '../../schemas/topics';
import { availability, orderOutcomes } from '../../schemas/topics/outbound';
import { orderRejections } from '../../schemas/topics/rejections';
import { injectBrokerFaults } from './broker-faults';

const PARTITIONS = 2;

/** Its wall clock moves with its timers, as a real one does. */
export class RunningClock extends VirtualClock {
  override now() {
    return this.wallMs + this.elapsed();
  }
}

/** A log in memory with no services, where a test plays the ledger for connectors of the channel `web`. */
export async function connectorRig(start = '2026-03-02T10:00:00Z') {
  const clock = new RunningClock(Date.parse(start));
  const log = openEmbeddedLog({ file: null, prefix: '', clock });
  const faults = injectBrokerFaults(log);
  const connection = {
    log,
    clock,
    wire: openWire({ registryUrl: null, output: 'json', prefix: '' }),
    logger: pino({ level: 'silent' }),
    queries: null,
  };
  const specs = allTopics(['web']).map((topic) => ({
    ...topic,
    partitions: topic.partitions === 'one' ? 1 : PARTITIONS,
  }));
  await clock.run(log.ensureTopics(specs, { dryRun: false }));
  await clock.run(publishSettings(connection, PARTITIONS, { channels: { web: { aliases: ['shop'] } } }));
  const versions = new Map();

  async function write(topic, values) {
    const encoder = await connection.wire.encoder(topic);
    const writes = Array.from({ length: PARTITIONS }, (_, partition) => ({
      topic: topic.name,
      partition,
      records: new Records(),
    }));
    for (const value of values) encoder.add(writes[partitionFor(topic.key(value), PARTITIONS)].records, value);
    await clock.run(log.append(writes));
  }

  return {
    clock,
    connection,
    faults,
    publish: (...changes: [sku: string, available: number][]) =>
      write(
        availability('web'),
        changes.map(([sku, available]) => {
          versions.set(sku, (versions.get(sku) ?? 0) + 1);
          return { sku, channel: 'web', delta: 0, available, version: versions.get(sku), causedAt: clock.now() };
        }),
      ),
    decide: (orderId, outcome, channel = 'web', quantity = 1, exact = null) =>
      write(orderOutcomes, [{ channel, orderId, lineId: '1', sku: 'A', quantity, outcome, exact }]),
    stands: (orderId, quantity, exact = null) =>
      write(orderRejections, [{ channel: 'web', orderId, lineId: '1', sku: 'A', quantity, exact, changedAt: null }]),

    /** `crash` cuts the instance off from the log for good, with no chance to save, and lets its session lapse. */
    async start(options) {
      let dead = false;
      let membership = null;
      const guarded = (call) => (writes) => (dead ? Promise.reject(new Error('killed')) : call(writes));
      const mortal = {
        ...log,
        append: guarded(log.append),
        openWriter: async (id) => ({ commit: guarded((await log.openWriter(id)).commit) }),
        join: (spec) => (membership = log.join(spec)),
      };
      const connector = await clock.run(
        attachConnector({ ...connection, log: mortal }, { channel: 'web', ...options }),
      );
      return {
        pending: () => connector.pending(),
        ready: () => connector.ready(),
        notReadyReason: () => connector.notReadyReason(),
        stop: () => clock.run(connector.stop()),
        crash() {
          dead = true;
          return clock.run(membership.leave());
        },
      };
    },

    async read(topic) {
      const decoder = connection.wire.decoder(topic);
      const values = [];
      for (let partition = 0; partition < (topic.partitions === 'one' ? 1 : PARTITIONS); partition++) {
        await clock.run(
          (async () => {
            for await (const { records } of readAll(connection, topic.name, partition)) {
              values.push(...records.map((record) => decoder.decode(record)));
            }
          })(),
        );
      }
      return values;
    },
  };
}

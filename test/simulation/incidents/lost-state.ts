import { IDLE_AFTER_MS } from '../../../runtime/processor/partition';
import { keepOlderRows } from '../disk-faults';
import { drain, QUIET_MS } from '../drain';
import type { Incident, Scene } from '.';

const INBOXES = [
  { topic: 'ledger.live', service: 'ledger' },
  { topic: 'ledger.bulk', service: 'ledger' },
  { topic: 'orders.inbox', service: 'orders' },
];

export const LOST_STATE: Record<string, Incident> = {
  async 'an inbox is created again, with nothing unread'({ world, operator, trade }) {
    const { topic, service } = world.random.pick(INBOXES);
    await drain(world);
    world.allowedHalt = /may be lost/;
    await world.brokers.recreateTopic(topic);
    await trade(2);
    if ((await operator.halts()).length > 0) await operator.acceptLoss(service);
  },

  /** A clean stop saves every row, so the first one leaves rows for the second to find changed. */
  async 'a cache file gets an older row back'({ world, operator, trade }) {
    const service = world.random.pick(['ledger', 'ledger', 'orders']);
    let harms: ReturnType<typeof keepOlderRows>[];
    await operator.restart(service, () => {
      const stopped = world.replicas.filter(({ services }) => services.some(({ name }) => name === service));
      harms = [...new Set(stopped.map(({ disk }) => disk))].map(keepOlderRows);
    });
    await trade(3);
    await operator.restart(service, () => {
      for (const putOneBack of harms) if (putOneBack(world.random)) world.tally('an older row put back');
    });
  },

  /** The closed topics are then all that remembers the closed orders, and only a late event asks for one. */
  async 'every disk is lost after a compaction'({ world, operator, trade, repeat }) {
    await trade(3);
    world.limits.minTrimBytes = 200;
    await operator.restart(null);
    await drain(world);
    await world.clock.advance(IDLE_AFTER_MS + 2 * QUIET_MS);
    for (const service of ['orders', 'ledger']) await operator.restart(service, undefined, { wipe: true });
    await repeat('orders.events');
  },

  'an inbox is created again, under load': (scene) =>
    afterBackup(scene, /may be lost/, ({ world }) => world.brokers.recreateTopic(world.random.pick(INBOXES).topic)),

  'a journal loses its head': (scene) =>
    afterBackup(scene, /lost its records before|holds no commit/, async ({ world, operator }) => {
      const { random, connection } = world;
      const service = random.pick(['ledger', 'ledger', 'orders', 'skus']);
      const at = { topic: `${service}.journal`, partition: random.between(0, world.partitions - 1) };
      const loseHead = async () => {
        const [{ start, end }] = await connection.log.bounds([at]);
        await connection.log.trim([{ ...at, offset: random.between(start, end) }]);
      };
      await operator.restart(service, loseHead, { wipe: random.chance(0.7) });
    }),

  'a closed topic is created again': (scene) =>
    afterBackup(scene, /closed\/\d+ has lost records/, async ({ world, operator }) => {
      const service = world.random.pick(['ledger', 'orders']);
      const recreate = () => world.brokers.recreateTopic(`${service}.closed`);
      await operator.restart(service, recreate, { wipe: world.random.chance(0.4) });
    }),
};

async function afterBackup(scene: Scene, halt: RegExp, harm: (scene: Scene) => Promise<void>): Promise<void> {
  const { world, operator, allowances, trade } = scene;
  await operator.backUp();
  await trade(2);
  world.allowedHalt = halt;
  await harm(scene);
  await trade(1);
  if ((await operator.halts()).length === 0) return;
  allowances.restored = true;
  await operator.restore();
}

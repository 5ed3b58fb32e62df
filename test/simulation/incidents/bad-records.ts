import { sendEvents } from '../../../client/topics/send';
import { Records } from '../../../runtime/log/record-batch';
import { drain } from '../drain';
import { MOMENTS } from '../network';
import type { Incident } from '.';

const MIB = 2 ** 20;

export const BAD_RECORDS: Record<string, Incident> = {
  async 'a record is too large for a dead letter'({ world, expected }) {
    const event = { eventId: 'huge', delta: 'many' };
    const value = Buffer.from(JSON.stringify(event));
    const large = Buffer.alloc(9 * MIB, ' ');
    const add = world.random.pick([
      () => new Records().add(null, Buffer.concat([value, large])),
      () => new Records().add(large, value),
      () => new Records().add(null, value, undefined, [['trace', large]]),
    ]);
    await world.connection.log.append([{ topic: 'stock.increments', partition: 0, records: add() }]);
    expected.add({ topic: 'stock.increments', value: event });
  },

  /** The record is refused under the old settings, and would pass under those that its relay finds after the crash. */
  async 'a relay crashes at a dead letter'({ world, faults, operator, expected, trade }) {
    await drain(world);
    const { random, settings } = world;
    const relays = world.running.filter(({ services }) => services.some(({ name }) => name === 'increments'));
    for (const relay of relays) faults.trapAt(relay, 'send', random.pick(MOMENTS), 'crash');
    const occurredAt = new Date(world.clock.now()).toISOString();
    const increment = (eventId: string, warehouse: string) => ({
      topic: 'stock.increments',
      value: { eventId, sku: 'misspelt', warehouse, delta: 1, occurredAt },
    });
    const later = ['next-1', 'next-2', 'next-3'].map((id) => increment(id, 'east'));
    // They share a partition, whatever their keys.
    const records = new Records();
    for (const { value } of [increment('refused', 'Ea-st'), ...later])
      records.add(null, Buffer.from(JSON.stringify(value)));
    await world.connection.log.append([{ topic: 'stock.increments', partition: 0, records }]);
    for (const event of [increment('refused', 'east'), ...later]) expected.add(event);
    expected.retried.add('refused');
    await world.clock.advance(random.between(20, 120));
    await world.run(world.apply({ ...settings, warehouses: { ...settings.warehouses, east: { aliases: ['Ea-st'] } } }));
    await trade(1);
    await drain(world);
    await operator.retryDeadLetters();
  },

  async 'a handler throws, and its message is set aside'({ world, operator, expected, allowances, trade }) {
    let culprit: string;
    world.allowedHalt = /failed: a bug/;
    world.failsAt = (service, { type, eventId }) => {
      if (service !== 'ledger' || type !== 'increment') return false;
      culprit ??= eventId;
      return eventId === culprit;
    };
    await trade(3);
    // A repeat of the event fails too.
    for (let halts = await operator.halts(); halts.length > 0; halts = await operator.halts()) {
      await operator.setAside(halts[0]);
    }
    world.failsAt = () => false;
    allowances.stockWasLate = true;
    expected.retried.add(culprit);
    await operator.retryDeadLetters();
  },

  async 'a handler throws, and a release mends it'({ world, operator, trade }) {
    const faulty = world.random.pick(['ledger', 'orders', 'auctions', 'snapshots', 'skus']);
    world.allowedHalt = /failed: a bug/;
    world.failsAt = (service) => service === faulty && world.random.chance(0.2);
    await trade(3);
    await operator.restart(faulty, () => {
      world.failsAt = () => false;
    });
  },

  /** Every inbox must be read to its end meanwhile. */
  async 'the alerts partition is offline'({ world, expected, trade }) {
    world.offlineTopic = 'alerts';
    // An order for a SKU that has never been counted raises an alert.
    const order = { type: 'placed', channel: 'web', orderId: 'early', lines: [{ sku: 'uncounted', quantity: 1 }] };
    const event = {
      topic: 'orders.events',
      value: { ...order, occurredAt: new Date(world.clock.now()).toISOString() },
    };
    await sendEvents(world.connection, [event]);
    expected.add(event);
    await trade(3);
    await drain(world, (lags) => lags.every(({ behind }) => behind === 0));
    world.offlineTopic = null;
  },
};

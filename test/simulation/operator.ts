import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { setAside } from '../../client/admin/set-aside';
import { discardDeadLetters, listDeadLetters, retryDeadLetters } from '../../client/dead-letters/dead-letters';
import { hasCode } from '../../runtime/errors';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { drain } from './drain';
import { LATEST_ARRIVAL_MS } from './network';
import type { World } from './world';

/** Does what the runbook says, with the commands' own code. It learns of trouble only as `stockline status` would. */
export class Operator {
  constructor(private readonly world: World) {}

  /** The reasons for the halts, or none if the deployment catches up without one. */
  async halts(): Promise<string[]> {
    const reasons = await drain(this.world, (lags) => lags.some(({ halted }) => halted));
    this.world.trace(`the operator sees: ${reasons.join('; ') || 'no halt'}`);
    return reasons;
  }

  /** Stops every replica of a service, or of all of them, and starts them again. */
  async restart(service: string | null, meanwhile: () => unknown = () => {}, { wipe = false } = {}): Promise<void> {
    const { world } = this;
    await drain(world, () => true);
    const replicas = world.running.filter(({ services }) => !service || services.some(({ name }) => name === service));
    await world.run(Promise.all(replicas.map((replica) => replica.stop())));
    await meanwhile();
    for (const replica of replicas) {
      if (wipe) rmSync(replica.disk, { recursive: true, force: true });
      world.restart(replica);
    }
  }

  /** Restarts with `--accept-lost-input`, and discards the letters that stand for the loss. */
  async acceptLoss(service: string, sendAgain: () => Promise<void> = async () => {}): Promise<void> {
    const { world } = this;
    world.tally('way out: accept the loss');
    world.acceptLostInput = true;
    await this.restart(service);
    await sendAgain();
    await drain(world);
    world.acceptLostInput = false;
    const { letters } = await world.run(listDeadLetters(world.connection, { maxBytes: 0 }));
    const ids = letters.filter(({ cause }) => cause.startsWith('lost input')).map(({ id }) => id);
    if (ids.length === 0) world.report('halt', `${service} went past a loss, and left no dead letter for it`);
    await world.run(discardDeadLetters(world.connection, { ids }));
  }

  /** It may have to be asked for again, if the partition's owner is struck meanwhile. */
  async setAside(reason: string): Promise<void> {
    const { world } = this;
    world.tally('way out: set aside');
    const [, id] = /set-aside (\w+)/.exec(reason);
    await world.run(setAside(world.connection, id, { by: 'ops', reason: 'a bug' })).catch(async (error) => {
      if (!hasCode(error, 'unavailable', 'not_found')) throw error;
      await world.clock.advance(500);
    });
  }

  async retryDeadLetters(): Promise<void> {
    await this.world.run(retryDeadLetters(this.world.connection));
  }

  async backUp(): Promise<void> {
    const { world } = this;
    await drain(world, () => true);
    const services = await loadServices(SERVICE_NAMES);
    const take = () => world.run(backup(world.connection, services, this.backupFile, 60_000));
    await take().catch(async (error) => {
      if (!error.message.endsWith('try again')) throw error;
      await drain(world);
      await take();
    });
  }

  /** Restores in place, so that the input since the backup is read again. */
  async restore(): Promise<void> {
    const { world } = this;
    world.tally('way out: restore a backup');
    const services = await loadServices(SERVICE_NAMES);
    await this.restart(null, async () => {
      await world.clock.advance(LATEST_ARRIVAL_MS);
      const journals = services.filter(({ processor }) => processor).map(({ name }) => `${name}.journal`);
      for (const topic of [...journals, 'ledger.changes']) await world.brokers.recreateTopic(topic);
      await world.run(restore(world.connection, services, this.backupFile, null));
      await world.run(world.apply(world.settings));
    });
    await drain(world);
  }

  private get backupFile(): string {
    return join(this.world.folder, 'stock.backup');
  }
}

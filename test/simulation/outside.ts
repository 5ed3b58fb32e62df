import { attachConnector, type Connector } from '../../connectors/kit/connector';
import { Throttled } from '../../connectors/kit/verdict';
import type { Service } from '../../domain/service';
import { StocklineError } from '../../runtime/errors';
import { sleep } from '../../runtime/time/clock';
import { service as channels } from '../../services/channels/main';
import { service as mailer } from '../../services/mailer/main';
import { sender } from '../../services/mailer/sender';
import type { Outside } from '../audit/checks/outside';
import { Lists } from '../audit/collections';
import { asParts } from '../audit/traffic/kit-orders';
import type { World } from './world';

const FAILURE_CHANCE = 0.04;

/** The marketplaces and the mail server, and the services that talk to them. They keep what they are given. */
export class OutsideWorld implements Outside {
  readonly channels = ['web', 'amazon'];
  readonly listings = new Map<string, number>();
  readonly refunds: Outside['refunds'] = new Lists();
  readonly mails = new Lists<string>();
  mailMayRepeat = false;
  private readonly running = new Set<Connector>();

  constructor(
    private readonly world: World,
    readonly startedLast: boolean,
  ) {}

  get services(): Service[] {
    return [channels, { ...mailer, consumers: (env) => [sender(env, () => this.mailServer(env))] }];
  }

  get connectors(): Service[] {
    return this.channels.map((channel) => ({
      name: `connector-${channel}`,
      start: (env) => this.connect(env, channel),
    }));
  }

  get unfinished(): string[] {
    return [...this.running].flatMap((connector) => {
      const reason = connector.notReadyReason() ?? (connector.pending() > 0 ? 'has more to push' : null);
      return reason === null ? [] : `a connector: ${reason}`;
    });
  }

  private async connect(env, channel: string) {
    const call = async (act: () => void) => {
      if (this.world.random.chance(FAILURE_CHANCE)) throw new Throttled();
      await this.travel(env);
      act();
      if (this.world.random.chance(FAILURE_CHANCE)) throw new Error('the answer was lost');
    };
    const connector = await attachConnector(env, {
      channel,
      requestsPerSecond: 50,
      onlyRejections: true,
      push: (batch) =>
        call(() => {
          for (const { sku, available } of batch) this.listings.set(`${channel} ${sku}`, available);
        }),
      onOutcome: ({ id, orderId, ...line }) =>
        call(() => {
          for (const { sku, quantity } of asParts(line))
            this.refunds.add(`${channel}/${orderId} ${sku}`, { id, quantity });
        }),
    });
    this.running.add(connector);
    return { stop: () => connector.stop().finally(() => this.running.delete(connector)) };
  }

  private mailServer(env) {
    const send = async ({ id, to }) => {
      await this.travel(env);
      if (this.world.random.chance(FAILURE_CHANCE)) throw new StocklineError('unavailable', 'the server hung up');
      this.mails.add(to, id);
      return { result: 'sent' as const, reply: '250' };
    };
    return { send, close() {} };
  }

  /** A request that has left arrives even if its process then freezes. */
  private async travel({ log }): Promise<void> {
    const { replicas, clock, random } = this.world;
    const { network } = replicas.find((replica) => replica.log === log);
    await sleep(clock, random.between(1, 8));
    if (network.down) throw new StocklineError('unavailable', 'the network is down');
  }
}

import { createHash } from 'node:crypto';
import { sendValues } from '../../client/topics/send';
import { type Concern, NO_CONCERN } from '../../domain/service';
import { hasCode } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import type { Topic } from '../../runtime/topic';
import { type Ack, channelAcks } from '../../schemas/topics/inbound';
import { type Alert, alerts } from '../../schemas/topics/outbound';

/** The most acks, or alerts, that are kept through an outage. */
const MAX_UNSENT = 10_000;

/** The acks and alerts that wait for the next save. */
export class Reports {
  readonly acks: Ack[] = [];
  private readonly alerts: Alert[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly channel: string,
  ) {}

  get isFull(): boolean {
    return this.acks.length >= MAX_UNSENT;
  }

  /** Without an id of its own, an alert that says the same thing again is a repeat. */
  alert(kind: Alert['kind'], message: string, concern: Concern & Partial<Pick<Alert, 'id'>> = {}): void {
    const { clock, logger } = this.connection;
    logger.error(message);
    const id = createHash('sha256').update(message).digest('hex').slice(0, 32);
    this.alerts.push({ id, kind, raisedAt: clock.now(), message, ...NO_CONCERN, channel: this.channel, ...concern });
  }

  async flush(): Promise<void> {
    await Promise.all([this.send(channelAcks, this.acks), this.send(alerts, this.alerts)]);
  }

  /** A registry that is down must not keep the connector from saving, or it would repeat its calls again and again. */
  private async send<T>(topic: Topic<T>, unsent: T[]): Promise<void> {
    const values = unsent.splice(0);
    try {
      if (values.length > 0) await sendValues(this.connection, topic, values);
    } catch (error) {
      if (!hasCode(error, 'unavailable')) throw error;
      unsent.unshift(...values.slice(-MAX_UNSENT));
      this.connection.logger.warn({ topic: topic.name, reason: error.message }, 'cannot write; trying again');
    }
  }
}

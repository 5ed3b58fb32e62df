import { attachMarketplace } from '../../connectors/engine/driver';
import { attachConnector, type Connector } from '../../connectors/kit/connector';
import { fetchTransport, type Transport } from '../../connectors/marketplace/transport';
import { checkConnector } from '../../connectors/marketplaces';
import { webhookCalls } from '../../connectors/webhook/webhook';
import type { Environment } from '../../domain/service';
import type { Settings } from '../../domain/settings';
import { hasCode, messageOf } from '../../runtime/errors';
import type { Running } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import { DAY_MS } from '../../schemas/values';
import { type ChannelHistory, readChannelHistory } from './channel-history';
import { unusedVariables, webhookOf } from './variables';

const SETTINGS_CHECK_MS = 2000;
/** How long after its removal a channel is still served, so that its zeros reach it through any outage. */
const SERVED_AFTER_REMOVAL_MS = 7 * DAY_MS;

/** `connector` is null for a channel that nothing here serves. */
type Served = Readonly<{ setup: string; connector: Connector | null }>;

/** Runs a connector for each channel that names a marketplace or has a webhook, and follows the settings. */
export async function startConnectors(env: Environment, transport: Transport = fetchTransport): Promise<Running> {
  const { clock, logger, variables, acceptLostInput } = env;
  const served = new Map<string, Served>();
  const gone = new Set<string>();
  const stopping = new AbortController();
  let followed: Settings | null = null;
  const stopAll = (): Promise<unknown> => Promise.all([...served.values()].map(({ connector }) => connector?.stop()));
  const report = (error: unknown): void => logger.error({ cause: messageOf(error) }, 'a channel is not being served');

  function disable(channel: string): void {
    logger.error({ channel }, 'the webhook answered 410 Gone; nothing more is sent to it until this service restarts');
    gone.add(channel);
    served.get(channel)?.connector?.stop().catch(report);
  }

  async function attach(
    channel: string,
    { connector: settings, removedAt, ...since }: ChannelHistory,
  ): Promise<Connector | null> {
    const removed = removedAt !== null;
    if (removed && clock.now() - removedAt > SERVED_AFTER_REMOVAL_MS) return null;
    if (!settings) {
      const webhook = gone.has(channel) ? null : webhookOf(variables, channel);
      if (!webhook) return null;
      const calls = webhookCalls(channel, webhook.endpoint, clock, () => disable(channel));
      return attachConnector(env, { channel, acceptLostInput, ...webhook.limits, ...calls });
    }
    try {
      const marketplace = checkConnector(channel, settings);
      const setup = { channel, marketplace, settings, ...since, removed, variables, transport, acceptLostInput };
      return await attachMarketplace(env, setup);
    } catch (error) {
      // One channel's missing secret must not stop the others, or the services that share this process.
      if (!hasCode(error, 'misconfigured')) throw error;
      report(error);
      return null;
    }
  }

  async function follow(): Promise<void> {
    const settings = env.settings();
    if (settings === followed) return;
    const failures: unknown[] = [];
    for (const [channel, history] of await readChannelHistory(env)) {
      const setup = history.connector ? JSON.stringify(history) : 'webhook';
      const current = served.get(channel);
      if (current?.connector && current.setup === setup) continue;
      await current?.connector?.stop();
      served.delete(channel);
      await attach(channel, history).then(
        (connector) => served.set(channel, { setup, connector }),
        (error) => failures.push(error),
      );
    }
    if (failures.length > 0) throw failures[0];
    followed = settings;
  }

  async function keepFollowing(): Promise<void> {
    while (!stopping.signal.aborted) {
      await follow().catch(report);
      await sleep(clock, SETTINGS_CHECK_MS, stopping.signal, 'poll');
    }
  }

  await follow().catch(async (error) => {
    // A removed channel's topics may have been deleted, which must not keep the service from starting.
    if (env.settings().channels.every(({ name }) => served.has(name))) return;
    await stopAll();
    throw error;
  });
  const unused = unusedVariables(variables, [...served.keys()]);
  if (unused.length > 0) logger.warn({ unused }, 'these variables name no webhook setting of any channel');
  const following = keepFollowing();
  return {
    notReadyReason(): string | null {
      for (const [channel, { connector }] of served) {
        // A receiver that has gone must not take the rest of the process, such as the API, out of service.
        if (connector && !gone.has(channel) && !connector.ready()) return `${channel}: ${connector.notReadyReason()}`;
      }
      return null;
    },
    async stop(): Promise<void> {
      stopping.abort();
      await following;
      await stopAll();
    },
  };
}

import { attachConnector, type Connector } from '../../connectors/kit/connector';
import { webhookCalls } from '../../connectors/webhook/webhook';
import type { Environment } from '../../domain/service';
import { messageOf } from '../../runtime/errors';
import type { Running } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import { unusedVariables, webhookOf } from './variables';

const NEW_CHANNEL_CHECK_MS = 2000;

/** Runs a connector for each channel that has a webhook. A removed channel keeps its own, to receive its zeros. */
export async function startWebhookConnectors(env: Environment): Promise<Running> {
  const { clock, logger, variables, acceptLostInput } = env;
  const connectors = new Map<string, Connector>();
  const gone = new Set<string>();
  const stopping = new AbortController();
  const channels = (): string[] => env.settings().channels.map(({ name }) => name);
  const stopAll = (): Promise<unknown> => Promise.all([...connectors.values()].map((connector) => connector.stop()));
  const report = (error: unknown): void => logger.error({ cause: messageOf(error) }, 'a webhook is not being served');

  function disable(channel: string): void {
    logger.error({ channel }, 'the webhook answered 410 Gone; nothing more is sent to it until this service restarts');
    gone.add(channel);
    connectors.get(channel)?.stop().catch(report);
  }

  async function attachNew(): Promise<void> {
    for (const channel of channels()) {
      const webhook = connectors.has(channel) ? null : webhookOf(variables, channel);
      if (!webhook) continue;
      const calls = webhookCalls(channel, webhook.endpoint, clock, () => disable(channel));
      connectors.set(channel, await attachConnector(env, { channel, acceptLostInput, ...webhook.limits, ...calls }));
    }
  }

  async function watch(): Promise<void> {
    while (!stopping.signal.aborted) {
      await attachNew().catch(report);
      await sleep(clock, NEW_CHANNEL_CHECK_MS, stopping.signal, 'poll');
    }
  }

  const unused = unusedVariables(variables, channels());
  if (unused.length > 0) logger.warn({ unused }, 'these variables name no webhook setting of any channel');
  await attachNew().catch(async (error) => {
    await stopAll();
    throw error;
  });
  const watching = watch();
  return {
    notReadyReason(): string | null {
      for (const [channel, connector] of connectors) {
        // A receiver that has gone must not take the rest of the process, such as the API, out of service.
        if (!gone.has(channel) && !connector.ready()) return `${channel}: ${connector.notReadyReason()}`;
      }
      return null;
    },
    async stop(): Promise<void> {
      stopping.abort();
      await watching;
      await stopAll();
    },
  };
}

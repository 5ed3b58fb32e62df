import type { Service } from '../../domain/service';
import type { Running } from '../../runtime/service';
import { Guard } from './access';
import { Intake } from './intake';
import { ignoredLines, requests } from './metrics';
import { buildServer } from './server';
import { Streams } from './streams/streams';
import { yieldingLog } from './yielding-log';

/** The HTTP API, the shops' webhooks and the console. It stores nothing, so any replica can answer any request. */
export const service: Service = {
  name: 'gateway',
  metrics: [requests, ignoredLines],
  async start(env): Promise<Running> {
    const guard = new Guard(env.variables);
    if (guard.whyClosed) env.logger.warn(guard.whyClosed);
    const log = yieldingLog(env.log);
    const streams = new Streams({ ...env, log });
    const intake = new Intake(env);
    const app = await buildServer({ ...env, log, intake, streams }, guard);
    return {
      api: { serve: app.routing, whyNotMonitor: (request) => guard.whyNotMonitor(request) },
      async stop(): Promise<void> {
        streams.endAll();
        await intake.finish();
      },
    };
  },
};

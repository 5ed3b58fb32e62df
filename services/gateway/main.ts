import type { Service } from '../../domain/service';
import type { Running } from '../../runtime/service';
import { readTokens } from './access';
import { Intake } from './intake';
import { ignoredLines, requests } from './metrics';
import { buildServer } from './server';

/** The HTTP API, the shops' webhooks and the console. It stores nothing, so any replica can answer any request. */
export const service: Service = {
  name: 'gateway',
  metrics: [requests, ignoredLines],
  async start(env): Promise<Running> {
    const streams = new Set<AbortController>();
    const intake = new Intake(env);
    const app = await buildServer({ ...env, intake, streams }, readTokens(env.variables));
    return {
      serve: app.routing,
      async stop(): Promise<void> {
        for (const stream of streams) stream.abort();
        await intake.finish();
      },
    };
  },
};

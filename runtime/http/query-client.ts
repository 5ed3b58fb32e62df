import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { type ErrorCode, hasCode, messageOf, StocklineError, unavailable } from '../errors';
import type { LogAccess, Member } from '../log/log';
import { type QueryClient, routedQueryClient } from '../query';
import { sleep } from '../time/clock';
import { groupOf } from '../topic';

/** Long enough for a partition to move to another replica. */
const FIND_OWNER_MS = 5000;
const RETRY_MS = 100;
const ANSWER_MS = 30_000;
/** Far fewer than a port takes, however many partitions are asked at once. */
const CONNECTIONS_PER_PEER = 64;

export const QUERY_PATH = '/internal/query';
export type QueryRequest = Readonly<{ service: string; partition: number; name: string; args: unknown }>;
export type QueryReply = Readonly<{ result?: unknown; error?: Readonly<{ code: ErrorCode; message: string }> }>;

/** Finds each partition's owner through its consumer group, and asks it over HTTP. */
export function httpQueryClient(source: LogAccess, token: string | null): QueryClient {
  const agent = new Agent({ keepAlive: true, maxSockets: CONNECTIONS_PER_PEER });
  const known = new Map<string, Promise<Member[]>>();

  async function askOwner(query: QueryRequest): Promise<unknown> {
    const members = known.get(query.service) ?? source.log.members(groupOf(query.service));
    known.set(query.service, members);
    const owner = (await members).find(({ tasks }) => tasks.includes(query.partition));
    if (!owner) {
      const message = `no ${query.service} service is running partition ${query.partition}; start it with "stockline run"`;
      throw unavailable(message);
    }
    const { result, error } = await postJson(agent, owner.address, token, query);
    if (error) throw new StocklineError(error.code, error.message);
    return result;
  }

  return routedQueryClient(source, async (service, partition, name, args) => {
    const deadline = source.clock.elapsed() + FIND_OWNER_MS;
    for (;;) {
      try {
        return await askOwner({ service, partition, name, args });
      } catch (error) {
        known.delete(service);
        if (!hasCode(error, 'unavailable') || source.clock.elapsed() > deadline) throw error;
        await sleep(source.clock, RETRY_MS);
      }
    }
  });
}

async function postJson(agent: Agent, address: string, token: string | null, body: QueryRequest): Promise<QueryReply> {
  const headers = { 'content-type': 'application/json', ...(token !== null && { authorization: `Bearer ${token}` }) };
  try {
    return JSON.parse(
      await new Promise<string>((resolve, reject) => {
        const call = request(`http://${address}${QUERY_PATH}`, { method: 'POST', agent, headers, timeout: ANSWER_MS });
        call.on('response', (response) => resolve(text(response)));
        call.on('timeout', () => call.destroy(new Error('no answer in time')));
        call.on('error', reject);
        call.end(JSON.stringify(body));
      }),
    );
  } catch (cause) {
    // What follows the port is a secret.
    const message = `cannot reach the ${body.service} service at ${address.split('/')[0]}: ${messageOf(cause)}`;
    throw unavailable(message, { cause });
  }
}

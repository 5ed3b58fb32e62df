import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { ErrorCode } from '../errors';
import { bearsToken, isSameSecret } from './access';
import { QUERY_PATH, type QueryReply, type QueryRequest } from './query-client';
import type { Served } from './served';

const MAX_QUERY_BYTES = 2 ** 20;

/** Answers the queries of commands and of other processes, and of nobody else. */
export class PeerQueries {
  /**
   * What follows `host:port` in the address that this process gives its consumer groups. With no peer token it is a
   * random path, so only a client that can read the deployment's groups can ask.
   */
  readonly basePath: string;

  constructor(private readonly peerToken: string | null) {
    this.basePath = peerToken === null ? `/${randomBytes(16).toString('hex')}` : '';
  }

  async answer(request: IncomingMessage, threads: readonly Served[]): Promise<[status: number, QueryReply]> {
    if (this.peerToken !== null && !bearsToken(request, this.peerToken)) {
      return refusal(401, 'misconfigured', "set STOCKLINE_PEER_TOKEN to the services' token");
    }
    // A peer gets here when it has the address of an earlier process on this port. `unavailable` makes it look again.
    if (!isSameSecret(request.url ?? '', this.basePath + QUERY_PATH)) {
      return refusal(401, 'unavailable', 'this is not the address that the consumer group gives for this process');
    }
    if (request.method !== 'POST' || !(Number(request.headers['content-length']) <= MAX_QUERY_BYTES)) {
      return refusal(400, 'usage', `a query is a POST of at most ${MAX_QUERY_BYTES} bytes`);
    }
    const query = (await json(request).catch(() => null)) as QueryRequest | null;
    if (!query) return refusal(400, 'usage', 'a query is a JSON object');
    const thread = threads.find(({ services }) => services.includes(query.service)) ?? threads[0];
    const reply = (await thread?.query(query)) ?? {};
    return [reply.error ? (reply.error.code === 'unavailable' ? 503 : 400) : 200, reply];
  }
}

function refusal(status: number, code: ErrorCode, message: string): [number, QueryReply] {
  return [status, { error: { code, message } }];
}

import type { Socket } from 'node:net';
import type { DescribeConfigResponse, GroupDescriptions, Broker as PublishedBroker } from 'kafkajs';

// Everything that Stockline uses from below kafkajs's published interface is named here. The version is pinned.

/** A request that kafkajs has encoded, with its decoder. */
export type JoinRequest = Readonly<{ request: object; response: object }>;

export type ByTopic<Partition> = { topic: string; partitions: Partition[] }[];
type GroupMember = { groupId: string; memberId: string };

export interface Broker extends Pick<PublishedBroker, 'connect' | 'isConnected'> {
  readonly versions: Record<number, { maxVersion: number } | undefined>;
  findGroupCoordinator(request: {
    groupId: string;
    coordinatorType: number;
  }): Promise<{ coordinator: { host: string; port: number } }>;
  syncGroup(
    request: GroupMember & { generationId: number; groupAssignment: { memberId: string; memberAssignment: Buffer }[] },
  ): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: GroupMember & { groupGenerationId: number }): Promise<unknown>;
  leaveGroup(request: GroupMember): Promise<unknown>;
  describeGroups(request: { groupIds: string[] }): Promise<GroupDescriptions>;
  deleteRecords(request: { topics: ByTopic<{ partition: number; offset: number }> }): Promise<unknown>;
  deleteTopics(request: { topics: string[]; timeout: number }): Promise<unknown>;
  describeConfigs(request: {
    resources: { type: number; name: string; configNames: string[] }[];
  }): Promise<DescribeConfigResponse>;
}

type Entry = { correlationId: number; resolve(answer: { payload: Buffer }): void; reject(error: unknown): void };

/** kafkajs's connection. Its queue matches answers to requests, and holds a request back while a quota says to. */
export interface Channel {
  readonly clientId: string;
  nextCorrelationId(): number;
  send(request: JoinRequest): Promise<Joined>;
  readonly requestQueue: {
    pending: unknown[];
    push(request: { entry: Entry; expectResponse: true; sendRequest(): void }): void;
    maybeThrottle(ms: number): void;
    scheduleCheckPendingRequests(): void;
  };
}

export type Joined = {
  generationId: number;
  leaderId: string;
  members: { memberId: string; memberMetadata: Buffer }[];
};

/** Sends one message of a login. Each side's bytes start with their length. */
export type SaslExchange = (messages: {
  request: { encode(): Buffer };
  response: { decode(bytes: Buffer): Buffer; parse(bytes: Buffer): Buffer };
}) => Promise<Buffer>;

export type Sasl = { mechanism: string } & (
  | { username: string; password: string }
  | { authenticationProvider(options: { saslAuthenticate: SaslExchange }): { authenticate(): Promise<void> } }
);

type SocketOptions = {
  host: string;
  port: number;
  clientId: string;
  sasl: Sasl | null;
  connectionTimeout: number;
  socketFactory(options: { onConnect(): void }): Socket;
};

const KafkajsPool: new (options: object) => { pool: [Channel] } = require('kafkajs/src/network/connectionPool');
const KafkajsBroker: new (options: object) => Broker = require('kafkajs/src/broker');

export const errorCodes: { code: number; type: string; message: string }[] =
  require('kafkajs/src/protocol/error').errorCodes;

/** `Broker.joinGroup` hides a new member's id until it has joined, and a member without its id cannot leave. */
export const joinGroupRequest: (
  request: GroupMember & {
    sessionTimeout: number;
    rebalanceTimeout: number;
    protocolType: string;
    groupProtocols: { name: string; metadata: Buffer }[];
  },
) => JoinRequest = require('kafkajs/src/protocol/requests/joinGroup').protocol({ version: 5 });

/** Failures are logged where they are handled. kafkajs would also log routine ones, and the bytes of a login. */
const silent = { namespace: (): unknown => silent, debug(): void {}, warn(): void {}, error(): void {} };

/** A kafkajs broker on one socket, and the channel that takes requests that kafkajs does not know. */
export function createBroker(options: SocketOptions): { broker: Broker; channel: Channel } {
  // kafkajs's request timeout polls ten times a second and leaves the socket open, so `BrokerConnection` has its own.
  const connectionPool = new KafkajsPool({ ...options, logger: silent, enforceRequestTimeout: false });
  const [channel] = connectionPool.pool;
  const queue = channel.requestQueue;
  const schedule = queue.scheduleCheckPendingRequests.bind(queue);
  // With nothing pending, kafkajs would set a 1 ms timer again and again for as long as the socket lives.
  queue.scheduleCheckPendingRequests = () => {
    if (queue.pending.length > 0) schedule();
  };
  return { broker: new KafkajsBroker({ connectionPool, logger: silent }), channel };
}

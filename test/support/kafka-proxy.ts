import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export const Api = {
  produce: 0,
  fetch: 1,
  metadata: 3,
  findCoordinator: 10,
  heartbeat: 12,
  addPartitions: 24,
  endTxn: 26,
};

/** Stands in front of one loopback broker, and spoils chosen requests. Answers name the proxy as the broker. */
export async function startKafkaProxy(broker: string) {
  const [host = '', digits] = broker.split(':');
  const sockets = new Set<Socket>();
  const faults = new Map<number, 'cut' | ((deliver: () => Promise<void>) => void)>();
  const state = { requests: [] as number[], refusing: false };

  const server = createServer((client) => {
    if (state.refusing) return void client.destroy();
    const upstream = connect(Number(digits), host);
    let api = -1;
    let holding = false;
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay(true).on('error', () => {}));
      socket.on('close', () => sockets.delete(socket));
    }
    client.on('close', () => holding || upstream.destroy());
    upstream.on('close', () => client.end());

    onFrames(client, (request) => {
      api = request.readInt16BE(4);
      state.requests.push(api);
      const fault = faults.get(api);
      if (typeof fault !== 'function') return void upstream.write(request);
      faults.delete(api);
      holding = true;
      client.destroy();
      fault(async () => {
        upstream.write(request);
        await once(upstream, 'data');
      });
    });
    onFrames(upstream, (answer) => {
      if (faults.get(api) === 'cut') {
        faults.delete(api);
        return void client.end(answer.subarray(0, answer.length >> 1));
      }
      if (api === Api.metadata || api === Api.findCoordinator) {
        const at = answer.indexOf(host) + host.length;
        if (at >= host.length) answer.writeInt32BE(port, at);
      }
      client.write(answer);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    bootstrap: `127.0.0.1:${port}`,
    /** The API key of every request so far. */
    requests: state.requests,
    /** The broker carries out the next such request, and the connection ends half-way through the answer. */
    cutNextAnswer: (api: number) => void faults.set(api, 'cut'),
    /** The client loses its connection. Resolves with a function that lets the request reach the broker after all. */
    delayNextRequest: (api: number) => new Promise<() => Promise<void>>((resolve) => faults.set(api, resolve)),
    /** While it is down, connections are dropped. */
    setDown(down: boolean) {
      state.refusing = down;
      if (down) for (const socket of sockets) socket.destroy();
    },
    async close() {
      this.setDown(true);
      await once(server.close(), 'close');
    },
  };
}

function onFrames(socket: Socket, handle: (frame: Buffer) => void): void {
  let pending: Buffer = Buffer.alloc(0);
  socket.on('data', (data) => {
    pending = Buffer.concat([pending, data]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE(0)) {
      const frame = pending.subarray(0, 4 + pending.readInt32BE(0));
      pending = pending.subarray(frame.length);
      handle(frame);
    }
  });
}

import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

/** Forwards one loopback port to another, and on request ends connections half-way through a reply. */
export class CuttingProxy {
  /** The broker's port. */
  target = 0;
  /** While this is true, each reply is cut. */
  cutting = false;
  cuts = 0;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((client) => this.forward(client));

  async listen(port: number): Promise<this> {
    await once(this.server.listen(port, '127.0.0.1'), 'listening');
    return this;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private forward(client: Socket): void {
    if (this.target === 0) return void client.destroy();
    const broker = connect(this.target, '127.0.0.1');
    for (const socket of [client, broker]) {
      this.sockets.add(socket.setNoDelay(true).on('error', () => {}));
      socket.on('close', () => this.sockets.delete(socket));
    }
    client.on('close', () => broker.destroy()).pipe(broker);
    broker.on('close', () => client.end());
    broker.on('data', (reply) => {
      if (!this.cutting) return void client.write(reply);
      this.cuts++;
      client.write(reply.subarray(0, reply.length >> 1));
      broker.destroy();
    });
  }
}

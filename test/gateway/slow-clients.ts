import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

/** A connection that sends what it is told to, and reads nothing until it is asked for its answer. */
export class SlowClient {
  readonly socket: Socket;

  constructor(url: string, ...parts: (string | Buffer)[]) {
    const { hostname, port } = new URL(url);
    this.socket = connect(Number(port), hostname).pause();
    this.socket.on('error', () => {});
    for (const part of parts) this.socket.write(part);
  }

  /** Resolves once all that it had to send has left, or the server has closed it. */
  sent(): Promise<this> {
    return new Promise((resolve) => this.socket.write('', () => resolve(this)));
  }

  /** The status of the first answer. */
  async status(): Promise<number> {
    const [text] = await once(this.socket.resume(), 'data');
    return Number(String(text).split(' ')[1]);
  }

  /** All that arrives until the server closes the connection. */
  rest(): Promise<string> {
    let text = '';
    this.socket.on('data', (chunk) => (text += chunk)).resume();
    return new Promise((resolve) =>
      this.socket.closed ? resolve(text) : this.socket.on('close', () => resolve(text)),
    );
  }
}

export function head(line: string, headers = {}): string {
  const fields = Object.entries({ host: 'localhost', ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${line} HTTP/1.1\r\n${fields.join('')}\r\n`;
}

/** Sends all of a body but its last byte. */
export function unfinishedUpload(url: string, path: string, body: Buffer, headers = {}): SlowClient {
  const request = head(`POST ${path}`, {
    'content-type': 'application/json',
    'content-length': body.length,
    ...headers,
  });
  return new SlowClient(url, request, body.subarray(0, -1));
}

export class Sums extends Map<string, number> {
  of(key: string): number {
    return this.get(key) ?? 0;
  }

  add(key: string, amount: number): void {
    this.set(key, this.of(key) + amount);
  }
}

export class Lists<T> extends Map<string, T[]> {
  of(key: string): T[] {
    return this.get(key) ?? [];
  }

  add(key: string, item: T): void {
    if (!this.get(key)?.push(item)) this.set(key, [item]);
  }
}

import { NO_HINT } from './protocol.js';
import type { Random } from './random.js';
import type { World } from './world.js';

/** An object or function that has whatever property the code asks it for. */
export function standIn(world: World, path: string, name: string, random: Random, callable: boolean): object {
  const { global } = world.stage.realm;
  const { properties } = world.stage.hints.get(name) ?? NO_HINT;
  const target: object = callable
    ? Object.setPrototypeOf(function () {}.bind(null), global.Function.prototype)
    : Object.create(global.Object.prototype);
  const listed = new Set([
    ...properties.filter(() => random.chance(0.8)),
    ...['a', 'b'].filter(() => random.chance(0.6)),
  ]);
  const removed = new Set<string | symbol>();
  const pathOf = (key: string | symbol): string => `${path}.${String(key)}`;
  const derived = (key: string): unknown =>
    world.read(pathOf(key), world.stage.hints.has(`.${key}`) ? `.${key}` : `${name}[]`);
  const isListed = (key: string | symbol): key is string =>
    typeof key === 'string' && listed.has(key) && !Object.hasOwn(target, key);
  const holds = (key: string | symbol): boolean => Reflect.has(target, key) || isListed(key);
  const write = (key: string | symbol, ...value: unknown[]): true => (world.trace.write(pathOf(key), value), true);

  const proxy: object = new Proxy(target, {
    get: (_, key) => {
      if (key === Symbol.toPrimitive) return () => `[${path}]`;
      if (key === Symbol.hasInstance)
        return (value: unknown) =>
          Object(value) === value && world.randomAt(`${world.trace.nameOf(value)} instanceof ${path}`).chance(0.5);
      if (key === 'toString' && !Object.hasOwn(target, key))
        return world.trace.named(
          pathOf(key),
          (...args: unknown[]) => `[${path}${args.map((arg) => ` ${world.trace.describe(arg)}`).join('')}]`,
        );
      const isBuiltIn = key in target && !(key === 'constructor' && !Object.hasOwn(target, key));
      // An object with a `then` would be taken for a promise, and one with an `apply` for a function.
      if (
        typeof key === 'symbol' ||
        isBuiltIn ||
        removed.has(key) ||
        (['then', 'toJSON', 'apply', 'call', 'bind'].includes(key) && !listed.has(key))
      )
        return Reflect.get(target, key, proxy);
      return key === 'prototype' ? world.objectAt(pathOf(key)) : derived(key);
    },
    set: (_, key, value, receiver) => {
      if (receiver === proxy) write(key, value);
      return Reflect.defineProperty(receiver === proxy ? target : receiver, key, {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    },
    defineProperty: (_, key, descriptor) => write(key, descriptor) && Reflect.defineProperty(target, key, descriptor),
    deleteProperty: (_, key) => {
      listed.delete(String(key));
      removed.add(key);
      return write(key) && Reflect.deleteProperty(target, key);
    },
    has: (_, key) => holds(key) || (!removed.has(key) && world.randomAt(`${pathOf(key)} exists`).chance(0.5)),
    ownKeys: () => [...new Set([...listed, ...Reflect.ownKeys(target)])],
    getOwnPropertyDescriptor: (_, key) =>
      isListed(key)
        ? { value: derived(key), writable: true, enumerable: true, configurable: true }
        : Reflect.getOwnPropertyDescriptor(target, key),
    setPrototypeOf: (_, value) => write('__proto__', value),
    preventExtensions: () => {
      for (const key of listed) if (isListed(key)) Reflect.set(target, key, derived(key));
      return write('extensible', false) && Reflect.preventExtensions(target);
    },
    apply: (_, receiver, args) => world.call(path, name, receiver, args, false),
    construct: (_, args, newTarget) => {
      const made = world.call(path, name, undefined, args, true) as object;
      return newTarget === proxy ? made : global.Object.create(newTarget.prototype);
    },
  });
  return world.trace.named(path, proxy);
}

#!/usr/bin/env node
// Turns on Node's cache of compiled code, which exists from Node 22, before the rest is loaded.
import nodeModule from 'node:module';
import path from 'node:path';
import { tillerHome } from './home.js';

const { enableCompileCache } = nodeModule as { enableCompileCache?(folder: string): unknown };
enableCompileCache?.(path.join(tillerHome(), 'compiled'));
await import('./main.js');

import type { ToolFamily } from '../define.js';
import { ragChunk } from './rag-chunk.js';
import { ragIndex } from './rag-index.js';
import { ragSearch } from './rag-search.js';

export const ragFamily: ToolFamily = { name: 'rag', tools: [ragIndex, ragSearch, ragChunk] };

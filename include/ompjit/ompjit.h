// ompjit's API: make an engine, load a module, call its functions. docs/api.md is the manual.
#pragma once

#include "ompjit/Emit.h"
#include "ompjit/Engine.h"
#include "ompjit/FatalHandler.h"
#include "ompjit/System.h"

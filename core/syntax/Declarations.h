#pragma once

#include "core/syntax/Outline.h"

/// Which names a statement introduces, judged by the habits that custom syntaxes share.
namespace tlsp {

/// The token that names the symbol which the statement defines, or kNoId.
TokenId findDefinedSymbol(const Outline &outline, const Statement &statement);

/// The value names that the statement declares as arguments of its block or of its regions, in
/// text order. `symbol` is what `findDefinedSymbol` gave.
std::vector<TokenId> findDeclaredArguments(const Outline &outline, const Statement &statement,
                                           TokenId symbol);

} // namespace tlsp

namespace seen { inline int NAME() { return VALUE; } }
#undef NAME
#undef VALUE

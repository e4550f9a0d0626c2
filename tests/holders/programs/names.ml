let () =
  Truth.wait ();
  ignore (Sys.opaque_identity (Named.use_all ()))
